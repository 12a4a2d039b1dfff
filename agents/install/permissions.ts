// The permissions that an install gives an agent, and how they are written to and removed from a
// host's settings.
import { shortHash } from "../../core/hash.ts";
import { parentOf } from "../../core/paths.ts";
import { isPersons, RIGHTS, RULED_COMMANDS } from "../../mail/who/rights.ts";
import type { Allowance, ListItem } from "../hosts/host.ts";
import { MCP_TOOLS } from "../mcp/tools.ts";
import type { HostFiles } from "./host_files.ts";

/**
 * What an agent may do without asking. `programs` lists the commands that start coord. The agent
 * may send only if `writable` is given.
 */
export function allowanceFor(
  programs: string[][],
  hasServer: boolean,
  writable?: string,
): Allowance {
  const allowed = RULED_COMMANDS.filter((name) =>
    writable === undefined ? RIGHTS[name] === "read" : !isPersons(name)
  );
  // A host matches a command by its first words, so a rule for "order" also covers "order send".
  const names = allowed.filter((name) =>
    RIGHTS[name] === "read" || !allowed.some((other) => name.startsWith(`${other} `))
  );
  const commandsFor = (names: string[]): string[][] =>
    programs.flatMap((words) => names.map((name) => [...words, ...name.split(" ")]));
  const { tools = [], others = [] } = Object.groupBy(
    Object.keys(hasServer ? MCP_TOOLS : {}),
    (name) => allowed.includes(MCP_TOOLS[name].command) ? "tools" : "others",
  );
  const asked = RULED_COMMANDS.filter((name) => !isPersons(name) && !allowed.includes(name));
  return {
    commands: commandsFor(names),
    tools,
    writable,
    asked: { commands: commandsFor(asked), tools: others },
  };
}

function placeOf(files: HostFiles, { file, path, item }: Required<ListItem>): number {
  return [files.valueAt(file, path)].flat().lastIndexOf(item);
}

/**
 * Adds the wanted items, and removes those that an earlier install added and that are no longer
 * wanted. An item that the person wrote is never removed.
 */
export function setListItems(files: HostFiles, wanted: ListItem[]): void {
  const { hooksFile, receipt } = files;
  const items = wanted.map(({ file, path, item }) => (
    { file: file ? `${parentOf(hooksFile)}/${file}` : hooksFile, path, item }
  ));
  const isWanted = (added: ListItem): boolean =>
    items.some(({ path, item }) => item === added.item && `${path}` === `${added.path}`);
  for (const added of receipt.items.toReversed()) {
    const index = isWanted(added) ? -1 : placeOf(files, added);
    if (index >= 0) files.remove(added.file, [...added.path, index]);
  }
  receipt.items = receipt.items.filter(isWanted);
  for (const one of items.filter((one) => placeOf(files, one) < 0)) {
    files.add(one.file, one.path, one.item);
    receipt.items.push(one);
  }
}

function signed(path: string, rules: string): string {
  return `${
    path.endsWith(".js") ? "//" : "#"
  } Written by "coord hook install", which leaves it alone once you change it (${
    shortHash(rules)
  }).\n${rules}`;
}

/**
 * Writes coord's file of rules, or empties it. Returns false, and changes nothing, if the person
 * has written or edited that file.
 */
export function setRules(files: HostFiles, path: string, rules: string | undefined): boolean {
  const text = files.text(path);
  if (text !== "" && text !== signed(path, text.slice(text.indexOf("\n") + 1))) return false;
  files.receipt.blank[path] ??= null;
  files.set(path, rules === undefined ? "" : signed(path, rules));
  return true;
}
