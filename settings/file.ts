import { FAILSAFE_SCHEMA, loadAll, YAMLException } from "js-yaml";
import { causeOf, remedyOf, usageError } from "../core/errors.ts";
import { readExcerpt } from "../core/files.ts";

const MAX_SETTINGS_BYTES = 256 * 1024;

/** The file's text; undefined when it does not exist. */
export function readSettingsText(path: string): string | undefined {
  let excerpt;
  try {
    excerpt = readExcerpt(path, MAX_SETTINGS_BYTES);
  } catch (error) {
    throw usageError(
      `cannot read the settings ${path}: ${causeOf(error)}`,
      remedyOf(error, "check the path and its mode"),
    );
  }
  if (excerpt?.whole === false) {
    throw usageError(`the settings ${path} are over 256 KiB`, "check that this is the right file");
  }
  return excerpt?.text;
}

/** Names the line but never quotes it, since it may hold the secret URL. */
function syntaxError(path: string, text: string, { reason, mark }: YAMLException): Error {
  const line = text.split(/\r\n|\n|\r/)[mark?.line ?? 0] ?? "";
  const key = line.match(/^(\w+)\s*:(?!\/)/)?.[1];
  const remedy = /duplicate/.test(reason)
    ? "keep one of the two"
    : /^\w+\s*:\s*[*@]/.test(line)
    ? "put quotes around the value"
    : `write "key: value", one to a line, and indent with spaces`;
  const where = `line ${(mark?.line ?? 0) + 1}${key ? ` (${key})` : ""}`;
  return usageError(`${path}: ${where}: ${reason.split(/[:"]/)[0].trim()}`, remedy);
}

/** What copying from a web page adds: code fences, and no-break spaces before a key or a value. */
function withoutPasteMarks(text: string): string {
  return text.replace(/^```\w*[ \t]*$/gm, "")
    .replace(/^[ \u00a0]*(?:(?:\w+:|-)[ \u00a0]+)?/gm, (lead) => lead.replaceAll("\u00a0", " "));
}

/** The keys that have a value. Scalars stay text, so a mailbox called `no` or `007` stays itself. */
export function parseSettingsText(path: string, text: string): Map<string, unknown> {
  let documents: unknown[];
  try {
    documents = loadAll(withoutPasteMarks(text), { schema: FAILSAFE_SCHEMA }).filter((document) =>
      document !== ""
    );
  } catch (error) {
    throw error instanceof YAMLException ? syntaxError(path, text, error) : error;
  }
  const [mapping = {}, second] = documents;
  if (second !== undefined) {
    throw usageError(`${path}: it holds two documents`, "remove the --- line");
  }
  if (typeof mapping !== "object" || mapping === null || Array.isArray(mapping)) {
    throw usageError(
      `${path}: these are not settings`,
      `write "key: value", with a space after the colon`,
    );
  }
  return new Map(Object.entries(mapping));
}

/** The text with some keys set, and every other line and comment as it was. */
export function withSettings(path: string, text: string, values: Record<string, string>): string {
  const before = parseSettingsText(path, text);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  for (const [key, value] of Object.entries(values)) {
    if (before.get(key) === value) continue;
    const line = `${key}: ${JSON.stringify(value)}`;
    // The key's line up to a comment, and the indented lines that continue its value.
    const entry = new RegExp(`^${key}[ \\t]*:.*?([ \\t]+#.*)?$(\\r?\\n[ \\t]+[^\\s#].*)*`, "m");
    text = entry.test(text)
      ? text.replace(entry, (_, comment = "") => line + comment)
      : `${text}${text === "" || text.endsWith("\n") ? "" : newline}${line}${newline}`;
  }
  const expected = JSON.stringify([...new Map([...before, ...Object.entries(values)])]);
  try {
    if (JSON.stringify([...parseSettingsText(path, text)]) === expected) return text;
  } catch {
    // The same remedy as for a wrong result.
  }
  throw usageError(`${path}: cannot edit this layout safely`, `write "key: value", one to a line`);
}
