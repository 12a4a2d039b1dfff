// Adds a string to one list of a TOML file, as text. No TOML library keeps comments, so each
// likely edit is tried, and the parser says which of them means what was wanted.
import { parse } from "smol-toml";
import type { ListItem } from "../hosts/host.ts";

type Tables = Record<string, Record<string, unknown>>;

/** A TOML edit: the new text, and what was inserted. */
export interface Insertion {
  text: string;
  inserted: string;
}

export function parseTomlText(text: string): unknown {
  return parse(text, { integersAsBigInt: "asNeeded" });
}

/** A file's meaning, with the list set apart. An empty table or list means as much as none. */
function meaningOf(
  text: string,
  [table, key]: string[],
): { list: unknown[]; rest: string } | undefined {
  try {
    const { [table]: { [key]: list = [], ...others } = {}, ...tables } = parseTomlText(
      text,
    ) as Tables;
    const rest = JSON.stringify(
      [others, tables],
      (_, value) => typeof value === "bigint" ? `${value}` : value,
    );
    return Array.isArray(list) ? { list, rest } : undefined;
  } catch {
    return undefined;
  }
}

function addsOnly(before: string, after: string, { path, item }: ListItem): boolean {
  const without = meaningOf(before, path);
  const withIt = meaningOf(after, path);
  return without !== undefined && without.rest === withIt?.rest &&
    withIt.list.length === without.list.length + 1 && withIt.list.includes(item) &&
    !without.list.includes(item);
}

/** Undefined when the file spells the list in a way that no edit fits. */
export function withTomlItem(text: string, listItem: ListItem): Insertion | undefined {
  const [table, key] = listItem.path;
  const quoted = JSON.stringify(listItem.item);
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const line = `${key} = [${quoted}]${end}`;
  const after = (pattern: string, inserted: string): Insertion[] =>
    [...text.matchAll(new RegExp(pattern, "g"))].map(({ index, 0: found }) => (
      { inserted, text: text.slice(0, index) + found + inserted + text.slice(index + found.length) }
    ));
  return [
    ...after(`${key}["']?\\s*=\\s*\\[`, `${quoted}, `),
    ...after(`\\[\\s*["']?${table}["']?\\s*\\].*\\r?\\n`, line),
    ...after("$", `${text === "" ? "" : end}[${table}]${end}${line}`),
  ].find((edit) => addsOnly(text, edit.text, listItem));
}

/** Takes back an insertion, or as much of it as what was written since allows. */
export function withoutTomlItem(
  text: string,
  listItem: ListItem,
  inserted: string,
): string | undefined {
  const quoted = JSON.stringify(listItem.item);
  const lastLine = inserted.match(/.*\r?\n$/)?.[0] ?? inserted;
  return [inserted, lastLine, `${quoted}, `, `${quoted},`, `, ${quoted}`, quoted].flatMap(
    (part) => {
      const pieces = text.split(part);
      return pieces.slice(1).map((_, i) =>
        pieces.slice(0, i + 1).join(part) + pieces.slice(i + 1).join(part)
      );
    },
  ).find((edited) => addsOnly(edited, text, listItem));
}

/** Adds a table, given as its text, at the end. */
export function withTomlTable(text: string, table: string): string {
  const added = text === "" ? table : `\n${table}`;
  return text + (text.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added);
}

/** The ways to take out a table with those below it, the inverse of `withTomlTable` first. */
export function withoutTomlTable(text: string, [outer, inner]: string[]): string[] {
  const header = `[ \\t]*\\[\\s*"?${outer}"?\\s*\\.\\s*"?${inner}"?\\s*[.\\]].*(\\r?\\n|$)`;
  // Comments and empty lines at its end belong to what follows.
  const lines = `(([ \\t]*(#.*)?\\r?\\n)*[ \\t]*[^\\s#[].*(\\r?\\n|$))*`;
  return [`(^|\\r?\\n)`, `(?<=^|\\n)`].map((before) =>
    text.replace(new RegExp(`(${before}${header}${lines})+`, "g"), "")
  );
}
