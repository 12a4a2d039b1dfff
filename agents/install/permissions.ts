// What an install lets an agent do without asking, and how that is taken back.
import { usageError } from "../../core/errors.ts";
import { shortHash } from "../../core/hash.ts";
import { parentOf } from "../../core/paths.ts";
import { isPersons, RIGHTS, RULED_COMMANDS } from "../../mail/who/rights.ts";
import type { Allowance, ListItem } from "../hosts/host.ts";
import { MCP_TOOLS } from "../mcp/tools.ts";
import { appendInHooksFile, type HostFiles, parseHostFile, type Receipt } from "./host_files.ts";
import { valueAt, withRemoved } from "./json_text.ts";
import { withoutTomlItem, withTomlItem } from "./toml_text.ts";

/** `programs` are the ways in which an agent may be told to start coord. */
export function allowanceFor(
  programs: string[][],
  hasServer: boolean,
  writable?: string,
): Allowance {
  const allowed = RULED_COMMANDS.filter((name) =>
    writable === undefined ? RIGHTS[name] === "read" : !isPersons(name)
  );
  // A host matches first words, so "order" covers "order send".
  const names = allowed.filter((name) =>
    RIGHTS[name] === "read" || !allowed.some((other) => name.startsWith(`${other} `))
  );
  const commands = programs.flatMap((words) => names.map((name) => [...words, ...name.split(" ")]));
  const tools = Object.entries(hasServer ? MCP_TOOLS : {})
    .filter(([, { command }]) => allowed.includes(command)).map(([name]) => name);
  return { commands, tools, writable };
}

function listAt(files: HostFiles, { file, path }: Required<ListItem>): unknown[] {
  return [valueAt(parseHostFile(file, files.text(file), true), path)].flat();
}

function addItem(files: HostFiles, listItem: Required<ListItem>): void {
  const { file, path, item } = listItem;
  if (file === files.hooksFile) {
    appendInHooksFile(files, path, item);
    return void files.receipt.items.push(listItem);
  }
  const edit = withTomlItem(files.text(file), listItem);
  if (edit === undefined) {
    throw usageError(
      `cannot add to ${path.join(".")} as ${file} spells it, so nothing was changed`,
      `add ${JSON.stringify(item)} to that list yourself, and run the command again`,
    );
  }
  files.set(file, edit.text);
  files.receipt.items.push({ ...listItem, inserted: edit.inserted });
}

function removeItem(files: HostFiles, listItem: Receipt["items"][number]): void {
  const { file, path, item, inserted } = listItem;
  const index = listAt(files, listItem).lastIndexOf(item);
  if (index < 0) return;
  const text = inserted === undefined
    ? withRemoved(files.text(file), [...path, index])
    : withoutTomlItem(files.text(file), listItem, inserted);
  if (text !== undefined) return files.set(file, text);
  throw usageError(
    `cannot take from ${path.join(".")} as ${file} spells it, so nothing was changed`,
    `remove ${JSON.stringify(item)} from that list yourself, and run the command again`,
  );
}

/** An item that a person had put there is not added, and so is never taken. */
export function setListItems(files: HostFiles, wanted: ListItem[]): void {
  const { hooksFile, receipt } = files;
  const items = wanted.map(({ file, path, item }) => (
    { file: file ? `${parentOf(hooksFile)}/${file}` : hooksFile, path, item }
  ));
  const isWanted = (added: ListItem): boolean =>
    items.some(({ path, item }) => item === added.item && `${path}` === `${added.path}`);
  for (const added of receipt.items.toReversed()) if (!isWanted(added)) removeItem(files, added);
  receipt.items = receipt.items.filter(isWanted);
  for (const one of items) if (!listAt(files, one).includes(one.item)) addItem(files, one);
}

function signed(rules: string): string {
  return `# Written by "coord hook install", which leaves it alone once you change it (${
    shortHash(rules)
  }).\n${rules}`;
}

/** Writes the file of rules, or empties it. False if it is a person's, and was kept. */
export function setRules(files: HostFiles, path: string, rules: string | undefined): boolean {
  const text = files.text(path);
  if (text !== "" && text !== signed(text.slice(text.indexOf("\n") + 1))) return false;
  files.receipt.blank[path] ??= null;
  files.set(path, rules === undefined ? "" : signed(rules));
  return true;
}
