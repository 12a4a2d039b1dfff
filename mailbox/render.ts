// Renders a message as the text of its file.
import { inert } from "../core/escape.ts";
import { parseFrontMatter, QUOTES, unquote } from "./front_matter.ts";

export type Fields = Record<string, string | undefined>;

/**
 * The front matter's lines. Each value is kept to one line, and quoted if it would otherwise be
 * parsed differently.
 */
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

function headLines(text: string, bodyStart: number): string[] {
  const head = text.slice(0, bodyStart).trim();
  return head.split(head.includes("\n") ? /\r?\n/ : "\r").slice(1, -1);
}

function keyOfLine(line: string): string {
  return line.split(":")[0].trimEnd().toLowerCase();
}

/** Every key of a front matter, including those that `Header` leaves out. */
export function fieldsOf(text: string): Fields {
  return Object.fromEntries(
    headLines(text, parseFrontMatter(text).bodyStart)
      .map((line) => [keyOfLine(line), unquote(line.slice(line.indexOf(":") + 1).trim())]),
  );
}

/** Sets some keys in a message's text. The other keys and the body stay as they were. */
export function withFields(text: string, fields: Fields): string {
  const { bodyStart } = parseFrontMatter(text);
  const kept = headLines(text, bodyStart).filter((line) => !Object.hasOwn(fields, keyOfLine(line)));
  return ["---", ...kept, ...fieldLines(fields), "---", text.slice(bodyStart)].join("\n");
}
