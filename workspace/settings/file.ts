import {
  type Document,
  isMap,
  isNode,
  isScalar,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { editFile } from "../../core/atomic.ts";
import { decodeText, SAVE_AS_UTF8 } from "../../core/decode.ts";
import { encodeLike } from "../../core/encode_like.ts";
import { causeOf, remedyOf, usageError } from "../../core/errors.ts";
import { readBytes } from "../../core/files.ts";

const MAX_SETTINGS_BYTES = 256 * 1024;

/** The settings file's text. Undefined if the file does not exist. */
export function readSettingsText(path: string): string | undefined {
  let excerpt;
  try {
    excerpt = readBytes(path, MAX_SETTINGS_BYTES);
  } catch (error) {
    throw usageError(
      `cannot read the settings ${path}: ${causeOf(error)}`,
      remedyOf(error, "check the path and its mode"),
    );
  }
  if (excerpt?.whole === false) {
    throw usageError(`the settings ${path} are over 256 KiB`, "check that this is the right file");
  }
  if (excerpt === undefined) return undefined;
  const text = decodeText(excerpt.bytes);
  if (text.includes("\0")) {
    throw usageError(`the settings ${path} are not UTF-8 text`, SAVE_AS_UTF8);
  }
  return text;
}

/**
 * The error for invalid YAML. It gives the line's number but not its text, which may hold a secret
 * URL.
 */
function syntaxError(path: string, text: string, { code, pos: [at] }: YAMLError): Error {
  const number = text.trimEnd().slice(0, at).split("\n").length;
  const line = text.split("\n")[number - 1] ?? "";
  const key = line.match(/^(\w+)\s*:(?!\/)/)?.[1];
  const where = `${path}: line ${number}${key ? ` (${key})` : ""}`;
  if (code === "MULTIPLE_DOCS") {
    return usageError(`${path}: it holds two documents`, "remove the --- line");
  }
  if (code === "DUPLICATE_KEY") {
    return usageError(`${where}: duplicated key`, "keep one of the two");
  }
  return usageError(
    `${where}: this is not valid YAML`,
    /^(\w+\s*:|\s*-)\s*\[?[*@]/.test(line)
      ? "put quotes around the value"
      : `write "key: value", one to a line, and indent with spaces`,
  );
}

/**
 * Removes what copying from a web page adds: code fences, and no-break spaces before a key or a
 * value.
 */
function withoutPasteMarks(text: string): string {
  return text.replace(/^```\w*[ \t]*$/gm, "")
    .replace(/^[ \u00a0]*(?:(?:\w+:|-)[ \u00a0]+)?/gm, (lead) => lead.replaceAll("\u00a0", " "));
}

/**
 * Parses YAML with every scalar as a string, so that a mailbox called `no` or `007` keeps its name.
 */
function documentOf(text: string): Document {
  return parseDocument(text, { schema: "failsafe", logLevel: "error" });
}

function plainText(text: string): string {
  // A final ---, as after front matter, is dropped, since YAML would start a second document there.
  return withoutPasteMarks(text.replace(/\r\n?/g, "\n")).replace(/(?<=\n)---\s*$/, "");
}

/**
 * Parses the settings into a map from keys to values. It throws if the text is not a YAML mapping.
 */
export function parseSettingsText(path: string, given: string): Map<string, unknown> {
  const text = plainText(given);
  const document = documentOf(text);
  const errors = [...document.errors];
  // YAML reads an unquoted value that starts with * as an alias, and the parser does not report one
  // that leads nowhere.
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) errors.push({ code: "BAD_ALIAS", pos: alias.range } as never);
    },
  });
  if (errors.length > 0) throw syntaxError(path, text, errors[0]);
  if (isMap(document.contents)) return new Map(Object.entries(document.toJS()));
  if (!document.toJS()) return new Map();
  throw usageError(
    `${path}: these are not settings`,
    `write "key: value", with a space after the colon`,
  );
}

/**
 * One key's value, even if other lines of the file are invalid. Undefined if the key is absent, and
 * null if it is itself invalid.
 */
export function salvagedValue(path: string, key: string): unknown {
  const text = plainText(readSettingsText(path) ?? "");
  // This tries to parse the whole file, then each key with the lines below it, and then each single
  // line.
  const parts = [text, ...text.split(/\n(?=\w)/), ...text.split("\n")].map(documentOf)
    .filter(({ contents }) => isMap(contents) && contents.has(key));
  const sound = parts.find(({ errors }) => errors.length === 0);
  const value = sound?.get(key, true);
  return parts.length === 0 ? undefined : isNode(value) ? value.toJSON() : null;
}

/** A new value for a key. Undefined removes the key. */
export type Assigned = string | string[] | undefined;

/**
 * The comments in and around some YAML nodes, so that they can be kept when the nodes are removed.
 */
function commentsIn(...nodes: unknown[]): string[] {
  const comments: unknown[] = [];
  for (const node of nodes.filter(isNode)) {
    visit(node as Node, { Node: (_, one) => void comments.push(one.commentBefore, one.comment) });
  }
  return comments.filter((comment) => typeof comment === "string");
}

/** Sets or removes one key. If the key appears twice, only its first place is kept. */
function assign(document: Document, key: string, value: Assigned): void {
  const map = document.contents as YAMLMap;
  const pairs = map.items.filter((pair) => isScalar(pair.key) && pair.key.value === key);
  const dropped = pairs.slice(value === undefined ? 0 : 1);
  for (const pair of dropped) {
    // A removed key's comments stay where they were: above the next key, or at the end.
    const at = map.items.indexOf(pair);
    map.items.splice(at, 1);
    const next = map.items[at]?.key as Node | undefined;
    const kept = [
      ...commentsIn(pair.key, pair.value),
      next ? next.commentBefore : document.comment,
    ];
    const comment = kept.filter(Boolean).join("\n") || null;
    if (next) next.commentBefore = comment;
    else document.comment = comment;
  }
  if (value !== undefined) {
    const comment = commentsIn(pairs[0]?.value).join("\n");
    map.set(key, Object.assign(document.createNode(value, { flow: true }), { comment }));
  }
}

/** Returns the settings text with some keys changed. Every other key and comment is kept. */
export function withSettings(
  path: string,
  original: string,
  values: Record<string, Assigned>,
): string {
  const document = documentOf(plainText(original));
  // A duplicate key is tolerated, since this change may be what fixes it.
  document.errors = document.errors.filter(({ code }) => code !== "DUPLICATE_KEY");
  if (document.errors.length > 0 || !isMap(document.contents)) {
    parseSettingsText(path, original);
    document.contents = document.createNode({});
  }
  const written = (): string =>
    document.toString({ lineWidth: 0, flowCollectionPadding: false }).replace(
      /^\{\}\n+/m,
      "",
    );
  const before = written();
  for (const [key, value] of Object.entries(values)) assign(document, key, value);
  const text = written();
  parseSettingsText(path, text);
  return text === before
    ? original
    : original.includes("\r\n")
    ? text.replaceAll("\n", "\r\n")
    : text;
}

/**
 * Saves the settings. A comment in another encoding keeps its bytes. Returns the function that puts
 * the old file back.
 */
export function writeSettingsText(path: string, text: string, mode?: number): () => void {
  const original = text.includes("\ufffd") && readBytes(path, MAX_SETTINGS_BYTES)?.bytes;
  return editFile(path, original ? encodeLike(original, text) : text, mode);
}
