import { absolute } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import type { Host } from "../hosts/host.ts";
import type { HostFiles } from "./host_files.ts";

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

/** A file that does not name coord is not parsed, so that its faults stop nothing. */
export function ownServer(files: HostFiles, { file, key }: ServerList): Entry | undefined {
  const entry = /cli\/main\.[jt]s/.test(files.text(file))
    ? files.valueAt(file, [key, NAME]) as Entry
    : undefined;
  return isOwn(entry) ? entry : undefined;
}

/** Keeps what a person has added to the entry. False if its name is taken by one of their own. */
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
  // A table that only its members imply is nobody's, and must not be left behind.
  const isAgentDraft = new RegExp(`^\\s*\\[?"?${key}"?\\s*[\\]=]`, "m").test(files.text(file));
  if (file.endsWith(".toml") && !isAgentDraft) files.receipt.containers.push([key]);
  files.remove(file, [key, NAME]);
}

export function serverListOf({ servers: { file, key } }: Host, account: Account): ServerList {
  return { file: absolute(file(account)), key };
}
