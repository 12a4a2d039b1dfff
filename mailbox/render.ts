// A message as text to be written.
import { inert } from "../core/escape.ts";
import { parseFrontMatter, QUOTES, unquote } from "./front_matter.ts";

type Fields = Record<string, string | undefined>;

/** Each value stays on its own line, and reads back as it was given. */
function fieldLines(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([key, given]) => {
    if (given === undefined) return [];
    const value = inert(given.replace(/[\r\n\t]+/g, " "));
    if (unquote(value.trim()) === value) return [`${key}: ${value}`];
    const [open, close] = [...QUOTES].find(([, close]) => !value.includes(close)) ?? ["", ""];
    return [`${key}: ${open}${value}${close}`];
  });
}

export function renderMessage(fields: Fields, body: string): string {
  const end = body === "" || body.endsWith("\n") ? "" : "\n";
  return `---\n${fieldLines(fields).join("\n")}\n---\n${body}${end}`;
}

/** A message's text with some keys set, and every other key and the body as they were. */
export function withFields(text: string, fields: Fields): string {
  const { bodyStart } = parseFrontMatter(text);
  const head = text.slice(0, bodyStart).trim();
  const kept = head.split(head.includes("\n") ? /\r?\n/ : "\r").slice(1, -1)
    .filter((line) => !Object.hasOwn(fields, line.split(":")[0].trimEnd().toLowerCase()));
  return ["---", ...kept, ...fieldLines(fields), "---", text.slice(bodyStart)].join("\n");
}
