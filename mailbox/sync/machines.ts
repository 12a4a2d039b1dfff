// What each machine that shares the root says of itself. Only that machine writes its folder.

import { attemptRead, FileError } from "../../core/errors.ts";
import { exists, listIfPresent, statIfPresent } from "../../core/files.ts";
import { nameFault } from "../names.ts";
import { type Skipped, unreadable } from "../read_folder.ts";
import { hasOrigin } from "../root.ts";
import { MACHINE_LOG, MACHINES } from "./sharing.ts";

export const MACHINE_FORMAT = 1;
const MAX_RECORD_BYTES = 4 * 1024 * 1024;

/** A root, as one machine sees it. */
export interface Site {
  readonly root: string;
  /** This machine's name, if it has been given one. */
  readonly machine?: string;
}

/** A machine's `machine.json`. */
export interface Machine {
  name: string;
  /** Paths by their mailboxes. */
  checkouts: Map<string, string>;
  /** New names of mailboxes by their old ones. */
  renamed: Map<string, string>;
  /** Why nothing is known of it. The maps are then empty, and mean nothing. */
  gap?: Skipped;
  /** That is because a later coord wrote it. */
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

/** One of a machine's files. It throws unless all of it is there. */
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

/** Each state folder that has used a machine's name has left an empty file, named by its id. */
export function usersOfName(root: string, name: string): string[] {
  return listIfPresent(machineFolder(root, name)).map(({ name }) => name).filter((file) =>
    /^id-\w+$/.test(file)
  );
}

/** The name that a mailbox was given on some machine, if no repository has claimed the old one since. */
export function renameOf(root: string, mailbox: string): { to: string; on: string } | undefined {
  const machine = readMachines(root).find(({ renamed }) => renamed.has(mailbox));
  return machine && !hasOrigin(root, mailbox)
    ? { to: machine.renamed.get(mailbox)!, on: machine.name }
    : undefined;
}
