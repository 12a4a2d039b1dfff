// Edits JSON as text, so that the person's formatting and comments survive, and each edit can be
// undone exactly.
import { type AnyNode, evaluate, parse, type ValueNode } from "@humanwhocodes/momoa";

export type JsonPath = (string | number)[];

/** "json" is strict, "jsonc" allows comments, and "loose" also allows trailing commas. */
export type Dialect = "json" | "jsonc" | "loose";

function treeOf(text: string, dialect: Dialect = "loose"): ValueNode {
  const mode = dialect === "json" ? "json" : "jsonc";
  return parse(text.replace(/^\uFEFF/, " "), { mode, allowTrailingCommas: dialect === "loose" })
    .body;
}

export function parseJsonText(text: string, dialect?: Dialect): unknown {
  return evaluate(treeOf(text, dialect));
}

export function isRecord(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, path: JsonPath): unknown {
  return path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);
}

function childrenOf(node: ValueNode): (AnyNode & { value: ValueNode })[] {
  return node.type === "Object" ? node.members : node.type === "Array" ? node.elements : [];
}

/** The index of a child. Of duplicate keys the last counts, as it does for the hosts. */
function indexIn(node: ValueNode, key: string | number): number {
  if (node.type !== "Object") return Number(key);
  return node.members.findLastIndex(({ name }) => name.type === "String" && name.value === key);
}

function nodeAt(text: string, path: JsonPath): ValueNode {
  return path.reduce((node, key) => childrenOf(node)[indexIn(node, key)].value, treeOf(text));
}

function spanOf({ loc }: AnyNode): [start: number, end: number] {
  return [loc.start.offset, loc.end.offset];
}

/** A line break followed by the indentation of the line at `offset`. */
function breakAt(text: string, offset: number): string {
  const [indent] = text.slice(text.lastIndexOf("\n", offset) + 1).match(/^[ \t]*/)!;
  return (text.includes("\r\n") ? "\r\n" : "\n") + indent;
}

/** Adds a last element to an array, or with `key` a last member to an object. */
function withAdded(text: string, path: JsonPath, value: unknown, key?: string): string {
  const container = nodeAt(text, path);
  const [open] = spanOf(container);
  const last = childrenOf(container).at(-1);
  const unit = text.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const onLines = (lineBreak: string): string =>
    `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", lineBreak);
  const at = last ? spanOf(last)[1] : open + 1;
  const addition = last === undefined
    ? onLines(breakAt(text, open) + unit) + breakAt(text, open)
    : last.loc.start.line > container.loc.start.line
    ? `,${onLines(breakAt(text, spanOf(last)[0]))}`
    : `, ${label}${JSON.stringify(value)}`;
  return text.slice(0, at) + addition + text.slice(at);
}

export function withReplaced(text: string, path: JsonPath, value: string | number): string {
  const [start, end] = spanOf(nodeAt(text, path));
  return text.slice(0, start) + JSON.stringify(value) + text.slice(end);
}

/**
 * The text to keep from the gap beside a removed value: its comments, or nothing if it has none.
 */
function commentsIn(gap: string): string {
  const rest = gap.replace(/(\/\/.*|\/\*[^]*?\*\/)|,/g, "$1");
  return rest.trim() === "" ? "" : rest;
}

/** The inverse of `withAdded`. */
function withRemoved(text: string, path: JsonPath): string {
  const container = nodeAt(text, path.slice(0, -1));
  const index = indexIn(container, path.at(-1)!);
  const spans = childrenOf(container).map(spanOf);
  const [open] = spanOf(container);
  const [start, end] = spans[index];
  if (index === 0 && spans.length > 1) {
    const [next] = spans[1];
    return text.slice(0, start) + commentsIn(text.slice(end, next)) + text.slice(next);
  }
  const from = index > 0 ? spans[index - 1][1] : open + 1;
  const closing = breakAt(text, open);
  const to = index === 0 && text.startsWith(closing, end) ? end + closing.length : end;
  return text.slice(0, from) + commentsIn(text.slice(from, start)) + text.slice(to);
}

/** Whether an object or array holds nothing, not even a comment. */
function holdsNothing(text: string, path: JsonPath): boolean {
  return /^[[{]\s*[\]}]$/.test(text.slice(...spanOf(nodeAt(text, path))));
}

export const JSON_TEXT = { withAdded, withRemoved, holdsNothing };
export type TextEditor = typeof JSON_TEXT;
