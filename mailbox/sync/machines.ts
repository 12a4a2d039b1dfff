// Each machine that shares the root describes itself in its own folder under `_machines/`. No other
// machine writes there.

import { attemptRead, FileError } from "../../core/errors.ts";
import { exists, listIfPresent, statIfPresent } from "../../core/files.ts";
import { nameFault } from "../names.ts";
import { type Skipped, unreadable } from "../read_folder.ts";
import { hasOrigin } from "../root.ts";
import { MACHINE_LOG, MACHINES } from "./sharing.ts";

export const MACHINE_FORMAT = 1;
const MAX_RECORD_BYTES = 4 * 1024 * 1024;

/** A mail root, and the name of the machine that is reading it. */
export interface Site {
  readonly root: string;
  /** This machine's name, if it has been given one. */
  readonly machine?: string;
}

/** A machine's `machine.json`. */
export interface Machine {
  name: string;
  /** The path of each checkout on that machine, by mailbox. */
  checkouts: Map<string, string>;
  /** The new name of each mailbox that was renamed there, by its old name. */
  renamed: Map<string, string>;
  /**
   * Why the file could not be read. The maps are then empty, although the machine may have
   * checkouts.
   */
  gap?: Skipped;
  /** True if the reason is that a later version of coord wrote the file. */
  isLater?: boolean;
}

export function isMachineName(name: string): boolean {
  return /^[a-z0-9][a-z0-9._-]{0,39}$/.test(name);
}

export function machineFolder(root: string, name: string): string {
  return `${root}/${MACHINES}/${name}`;
}

export function machineLogPath(root: string, name: string): string {
  return `${machineFolder(root, name)}/${MACHINE_LOG}`;
}

export function listMachines(root: string): string[] {
  return attemptRead(
    MACHINES,
    () => exists(`${root}/${MACHINES}`) ? listIfPresent(`${root}/${MACHINES}`) : [],
  )
    .filter(({ name, isDirectory }) => isDirectory && isMachineName(name)).map(({ name }) => name)
    .sort();
}

export function machineLogPaths(root: string): string[] {
  return listMachines(root).map((name) => machineLogPath(root, name));
}

/**
 * Reads one of a machine's files. It throws if the file is missing, is not a regular file, or is
 * over the limit.
 */
export function readMachineFile(root: string, name: string, file: string, limit: number): string {
  const path = `${machineFolder(root, name)}/${file}`;
  const info = statIfPresent(path);
  if (info === undefined) {
    throw new FileError("it has not arrived", `wait for the sync, or run "coord init" on ${name}`);
  }
  if (!info.isFile || info.size > limit) {
    throw new FileError(
      info.isFile ? `it is over ${limit / 2 ** 20} MiB` : "it is not a regular file",
      `mend it on ${name}`,
    );
  }
  return Deno.readTextFileSync(path);
}

function parseMachine(name: string, text: string): Machine {
  const damaged = new FileError(
    "it is damaged",
    `run "coord init" on ${name}, which writes it anew`,
  );
  let record;
  try {
    record = { ...JSON.parse(text) };
  } catch {
    throw damaged;
  }
  if (record.version > MACHINE_FORMAT) {
    throw new LaterFormat("it is from a later coord", "upgrade coord on this machine");
  }
  const pairs = (value: unknown, isSound: (text: string) => boolean): Map<string, string> => {
    const entries = value instanceof Object ? Object.entries(value) : undefined;
    if (!entries?.every(([, text]) => typeof text === "string" && isSound(text))) throw damaged;
    return new Map(entries);
  };
  return {
    name,
    checkouts: pairs(record.checkouts, (path) => path.startsWith("/") && !path.includes("\0")),
    renamed: pairs(record.renamed, (mailbox) => nameFault(mailbox) === undefined),
  };
}

class LaterFormat extends FileError {}

export function readMachine(root: string, name: string): Machine {
  try {
    return parseMachine(name, readMachineFile(root, name, "machine.json", MAX_RECORD_BYTES));
  } catch (error) {
    const gap = unreadable(`${MACHINES}/${name}/machine.json`, error);
    return {
      name,
      checkouts: new Map(),
      renamed: new Map(),
      gap,
      isLater: error instanceof LaterFormat,
    };
  }
}

export function readMachines(root: string): Machine[] {
  return listMachines(root).map((name) => readMachine(root, name));
}

/**
 * The ids of the state folders that have used a machine's name. Each leaves an empty file there, so
 * two ids mean that two machines share the name.
 */
export function usersOfName(root: string, name: string): string[] {
  return listIfPresent(machineFolder(root, name)).map(({ name }) => name).filter((file) =>
    /^id-\w+$/.test(file)
  );
}

/**
 * The new name that a mailbox was given on some machine, unless a repository has since claimed the
 * old name.
 */
export function renameOf(root: string, mailbox: string): { to: string; on: string } | undefined {
  const machine = readMachines(root).find(({ renamed }) => renamed.has(mailbox));
  return machine && !hasOrigin(root, mailbox)
    ? { to: machine.renamed.get(mailbox)!, on: machine.name }
    : undefined;
}
