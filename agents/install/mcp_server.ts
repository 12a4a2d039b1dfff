import { absolute } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import type { Host } from "../hosts/host.ts";
import type { HostFiles } from "./host_files.ts";

// Adds and removes coord's entry in a host's list of MCP servers. The file is edited as text, since
// the hosts' own "mcp add" and "mcp remove" reformat all of it.

const NAME = "coord";

interface Entry {
  command?: unknown;
  args?: unknown;
}

/** The file and the key under which a host lists its MCP servers. */
export interface ServerList {
  file: string;
  key: string;
}

/**
 * Whether coord installed an entry. Only an install starts the server by the path of its script.
 */
function isOwn(entry?: Entry): boolean {
  return /\/cli\/main\.[jt]s","mcp"/.test(JSON.stringify(entry?.args) ?? "");
}

/**
 * The entry that coord installed, if any. A file that does not mention coord is not parsed, so a
 * syntax error in it stops nothing.
 */
export function ownServer(files: HostFiles, { file, key }: ServerList): Entry | undefined {
  const entry = /cli\/main\.[jt]s/.test(files.text(file))
    ? files.valueAt(file, [key, NAME]) as Entry
    : undefined;
  return isOwn(entry) ? entry : undefined;
}

/**
 * Adds or updates coord's entry, and keeps any fields that the person added. Returns false if the
 * person has a server of their own by that name.
 */
export function setServer(
  files: HostFiles,
  { file, key }: ServerList,
  [command, ...args]: string[],
): boolean {
  const before = files.valueAt(file, [key, NAME]) as Entry | undefined;
  if (before && !isOwn(before)) return false;
  const entry = { ...before, command, args };
  if (JSON.stringify(entry) === JSON.stringify(before)) return true;
  if (before) files.remove(file, [key, NAME]);
  files.add(file, [key], entry, NAME);
  return true;
}

export function removeServer(files: HostFiles, list: ServerList): void {
  const { file, key } = list;
  if (!ownServer(files, list)) return;
  // In TOML, [servers.coord] implies a [servers] table. Unless the file spells that table out, it
  // must go with its last member.
  const isSpelledOut = new RegExp(`^\\s*\\[?"?${key}"?\\s*[\\]=]`, "m").test(files.text(file));
  if (file.endsWith(".toml") && !isSpelledOut) files.receipt.containers.push([key]);
  files.remove(file, [key, NAME]);
}

export function serverListOf({ servers: { file, key } }: Host, account: Account): ServerList {
  return { file: absolute(file(account)), key };
}
