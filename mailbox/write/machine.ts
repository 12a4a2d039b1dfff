import { appendLines, createFile, replaceEntry } from "../../core/atomic.ts";
import { attempt, FileError } from "../../core/errors.ts";
import { inertJson } from "../../core/escape.ts";
import { entryAt, makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { SPARE_LOG } from "../names.ts";
import {
  listMachines,
  type Machine,
  MACHINE_FORMAT,
  machineFolder,
  machineLogPath,
  usersOfName,
} from "../sync/machines.ts";

// Writes this machine's `machine.json` under the root.

export function writeMachine(root: string, { name, checkouts, renamed }: Machine): void {
  const record = {
    version: MACHINE_FORMAT,
    checkouts: Object.fromEntries(checkouts),
    renamed: Object.fromEntries(renamed),
  };
  replaceEntry(`${machineFolder(root, name)}/machine.json`, `${inertJson(record, 2)}\n`);
}

/**
 * Creates a machine's folder, or renames the one that this state folder used under an earlier name.
 * It refuses a symbolic link.
 */
export function openMachineFolder(root: string, name: string, id?: string): void {
  const folder = machineFolder(root, name);
  attempt(`write ${folder}`, () => {
    for (const other of id ? listMachines(root).filter((other) => other !== name) : []) {
      const users = usersOfName(root, other);
      if (!users.includes(id!)) continue;
      if (users.length === 1 && !entryAt(folder)) {
        Deno.renameSync(machineFolder(root, other), folder);
      } else Deno.removeSync(`${machineFolder(root, other)}/${id}`);
    }
    makeFolder(folder);
    if (
      [parentOf(folder), folder, machineLogPath(root, name)].some((path) =>
        entryAt(path)?.isSymlink
      )
    ) {
      throw new FileError("a link stands in the place of it or of its log", "remove the link");
    }
    if (id && !entryAt(`${folder}/${id}`)) Deno.writeTextFileSync(`${folder}/${id}`, "");
  });
}

function linesOf(entries: unknown[]): string[] {
  return entries.map((entry) => inertJson(entry));
}

export function beginMachineLog(root: string, name: string, entries: unknown[]): void {
  createFile(
    machineLogPath(root, name),
    linesOf(entries).map((line) => `${line}\n`).join(""),
  );
}

export function appendToMachineLog(root: string, name: string, entries: unknown[]): void {
  appendLines(machineLogPath(root, name), linesOf(entries));
}

/** Appends to the log in the root, which is used when the state folder cannot be written. */
export function appendToSpareLog(root: string, entries: unknown[]): void {
  appendLines(`${root}/${SPARE_LOG}`, entries.map((entry) => inertJson(entry)));
}
