import { stringify } from "smol-toml";
import { usageError } from "../../core/errors.ts";
import { type HostFiles, parseHostFile, refuseFile } from "./host_files.ts";
import { holdsNothing, isRecord, valueAt, withAdded, withRemoved } from "./json_text.ts";
import { parseTomlText, withoutTomlTable, withTomlTable } from "./toml_text.ts";

// coord's entry among a host's MCP servers. It is edited as text, since the host's own "mcp add" and
// "mcp remove" rewrite the whole file.

const NAME = "coord";

interface Entry {
  command?: unknown;
  args?: unknown;
}

/** Where a host lists its servers. */
export interface ServerList {
  file: string;
  key: string;
}

/** It runs coord by its paths, as only coord's installs have spelled it. */
function isOwn(entry?: Entry): boolean {
  return /\/cli\/main\.[jt]s","mcp"/.test(JSON.stringify(entry?.args) ?? "");
}

function serversIn({ file, key }: ServerList, text: string): Record<string, Entry> | undefined {
  return valueAt(parseHostFile(file, text, true), [key]) as Record<string, Entry> | undefined;
}

/** A file that does not name coord is not parsed, so that its faults stop nothing. */
export function ownServer(files: HostFiles, list: ServerList): Entry | undefined {
  const text = files.text(list.file);
  const entry = /cli\/main\.[jt]s/.test(text) ? serversIn(list, text)?.[NAME] : undefined;
  return isOwn(entry) ? entry : undefined;
}

/** Whether a TOML edit has changed coord's entry as wanted, and nothing else. */
function changesOnlyEntry(
  { key }: ServerList,
  before: string,
  after: string,
  entry?: Entry,
): boolean {
  const [without, withIt] = [before, after].map((text) => {
    try {
      const { [key]: { [NAME]: own, ...servers } = {}, ...rest } = parseTomlText(text) as Record<
        string,
        Record<string, Entry>
      >;
      return { own: stringify(own ?? {}), others: stringify({ servers, rest }) };
    } catch {
      return undefined;
    }
  });
  return without?.others === withIt?.others && withIt?.own === stringify(entry ?? {});
}

function editToml(list: ServerList, text: string, entry?: Entry): string {
  const { file, key } = list;
  const edited = withoutTomlTable(text, [key, NAME])
    .map((rest) => entry ? withTomlTable(rest, stringify({ [key]: { [NAME]: entry } })) : rest)
    .find((after) => changesOnlyEntry(list, text, after, entry));
  if (edited !== undefined) return edited;
  throw usageError(
    `cannot change ${key}.${NAME} as ${file} spells it, so nothing was changed`,
    `give each server a table of its own, such as [${key}.NAME]`,
  );
}

function editJson(files: HostFiles, list: ServerList, entry?: Entry): string {
  const { file, key } = list;
  let text = files.text(file);
  const servers = serversIn(list, text);
  if (servers === undefined) {
    text = withAdded(text, [], {}, key);
    files.receipt.madeServerList = true;
  } else if (!isRecord(servers)) throw refuseFile(file, `has no object at "${key}"`);
  if (servers?.[NAME]) text = withRemoved(text, [key, NAME]);
  if (entry) return withAdded(text, [key], entry, NAME);
  return files.receipt.madeServerList && holdsNothing(text, [key])
    ? withRemoved(text, [key])
    : text;
}

function setEntry(files: HostFiles, list: ServerList, entry?: Entry): void {
  const { file } = list;
  files.set(
    file,
    file.endsWith(".toml") ? editToml(list, files.text(file), entry) : editJson(files, list, entry),
  );
}

/** Keeps what a person has added to the entry. False if its name is taken by one of their own. */
export function setServer(
  files: HostFiles,
  list: ServerList,
  [command, ...args]: string[],
): boolean {
  const text = files.text(list.file);
  if (!isRecord(parseHostFile(list.file, text, true))) {
    throw refuseFile(list.file, "holds no object");
  }
  const before = serversIn(list, text)?.[NAME];
  if (before && !isOwn(before)) return false;
  const entry = { ...before, command, args };
  if (JSON.stringify(entry) !== JSON.stringify(before)) setEntry(files, list, entry);
  return true;
}

export function removeServer(files: HostFiles, list: ServerList): void {
  if (ownServer(files, list)) setEntry(files, list);
}
