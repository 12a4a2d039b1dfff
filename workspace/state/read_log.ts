// Reads the log. It has up to three parts: the state folder's own, a spare one in the root for
// sandboxed agents, and each machine's.
import { asCoordError, attemptRead, type CoordError, FileError } from "../../core/errors.ts";
import { readEnd, readTextIfPresent, statTarget } from "../../core/files.ts";
import { isTime } from "../../core/time.ts";
import { counted } from "../../core/words.ts";
import { SPARE_LOG } from "../../mailbox/names.ts";
import { type Skipped, unreadable } from "../../mailbox/read_folder.ts";
import { conflictCopiesOf } from "../../mailbox/sync/copies.ts";
import {
  type Machine,
  machineFolder,
  readMachineFile,
  readMachines,
} from "../../mailbox/sync/machines.ts";
import { isSharedRoot, MACHINE_LOG, MACHINES } from "../../mailbox/sync/sharing.ts";
import { warnOfGaps, type Workspace } from "../workspace.ts";
import { checkState } from "./check_state.ts";
import type { Act, LogEntry } from "./log.ts";
import { areStrings } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/**
 * The events that are accepted from a log in the root. Anybody can write there, so these are only
 * actions that anybody could perform on the mail, and never approvals.
 */
const ACTS_ON_MAIL = new Set([
  ...["closed", "retracted", "reopened", "forwarded", "sent", "held"],
  ...["answered", "acknowledged", "claimed", "returned", "done", "assigned", "relayed"],
]);
const MAX_MACHINE_LOG_BYTES = 64 * 1024 * 1024;
const RECENT_BYTES = 64 * 1024;

export interface Log {
  entries: LogEntry[];
  /** The number of lines that a crash cut short, or that are not entries at all. */
  damagedLines: number;
  /** What could not be read of the machines' logs. */
  gaps: Skipped[];
  /**
   * Why the log could not be read, as in a sandbox. `entries` then has at most the machines'
   * entries.
   */
  failure?: CoordError;
}

function parseEntry(line: string): LogEntry[] {
  try {
    const entry = JSON.parse(line) as LogEntry;
    return isTime(entry.at) && areStrings(entry.event, ...Object.values(entry)) ? [entry] : [];
  } catch {
    return [];
  }
}

function readLogFile(path: string, wanted: RegExp = /\S/): Pick<Log, "entries" | "damagedLines"> {
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "";
  const lines = text.split("\n").filter((line) => wanted.test(line));
  const entries = lines.flatMap(parseEntry);
  return { entries, damagedLines: lines.length - entries.length };
}

/**
 * The last few hundred entries. Only the end of the file is read, so the cost does not grow with
 * the log.
 */
export function recentEntries(state: string): LogEntry[] {
  const path = statePaths(state).log;
  return attemptRead(path, () => readEnd(path, RECENT_BYTES)).split("\n").flatMap(parseEntry);
}

/** Whether an event is one that a log under the root may record. */
export function isActOnMail({ event }: Act): boolean {
  return ACTS_ON_MAIL.has(event);
}

/** Merges logs by time. Each log keeps its own order, even if its clock was wrong. */
function interleaveLogs(logs: LogEntry[][]): LogEntry[] {
  const filled = logs.filter(({ length }) => length > 0);
  if (filled.length < 2) return filled.flat();
  return filled.flatMap((entries) => {
    let turn = 0;
    return entries.map((entry) => ({
      entry,
      turn: turn = Math.max(turn, Number(entry.turn) || Date.parse(entry.at)),
    }));
  }).sort((a, b) => a.turn - b.turn).map(({ entry }) => entry);
}

/** Merges logs that may share entries. An entry that an earlier log has is not repeated. */
function mergeLogs(logs: LogEntry[][]): LogEntry[] {
  const filled = logs.filter(({ length }) => length > 0);
  if (filled.length < 2) return filled.flat();
  const keyOf = ({ at, turn = at, event, message, draft }: LogEntry): string =>
    `${turn} ${event} ${message ?? draft}`;
  const had = new Set<string>();
  return interleaveLogs(filled.map((entries) => {
    const fresh = entries.filter((entry) => !had.has(keyOf(entry)));
    for (const entry of fresh) had.add(keyOf(entry));
    return fresh;
  }));
}

/** Reads a machine's log and any conflict copies of it. Their faults are added to `gaps`. */
function machineLogs(
  root: string,
  { name, gap, isLater }: Machine,
  gaps: Skipped[],
): LogEntry[][] {
  if (gap) gaps.push(gap);
  const files = isLater
    ? []
    : [MACHINE_LOG, ...conflictCopiesOf(machineFolder(root, name), MACHINE_LOG)];
  return files.map((file) => {
    const report = (error: unknown): unknown =>
      gaps.push(unreadable(`${MACHINES}/${name}/${file}`, error));
    try {
      const lines = readMachineFile(root, name, file, MAX_MACHINE_LOG_BYTES).split("\n").filter(
        Boolean,
      );
      const entries = lines.flatMap(parseEntry);
      const lost = lines.length - entries.length;
      if (lost > 0) {
        report(
          new FileError(
            `it has ${counted(lost, "damaged line")}`,
            `mend or remove that on ${name}`,
          ),
        );
      }
      return entries.filter(isActOnMail).map((entry) => Object.assign(entry, { machine: name }));
    } catch (error) {
      report(error);
      return [];
    }
  });
}

function spareEntries(root: string, wanted?: RegExp): LogEntry[] {
  const copies = isSharedRoot(root) ? conflictCopiesOf(root, SPARE_LOG) : [];
  return mergeLogs(
    [SPARE_LOG, ...copies].map((file) => `${root}/${file}`)
      .filter((path) => attemptRead(path, () => statTarget(path))?.isFile)
      .map((path) => readLogFile(path, wanted).entries.filter(isActOnMail)),
  );
}

/** Reads all parts of the log as one. Lines that `wanted` does not match may be left out. */
export function readLog(places: Pick<Workspace, "root" | "state">, wanted?: RegExp): Log {
  const { root } = places;
  const gaps: Skipped[] = [];
  let entries: LogEntry[] = [];
  try {
    entries = mergeLogs(readMachines(root).flatMap((one) => machineLogs(root, one, gaps)));
    const log = readLogFile(statePaths(places.state).log, wanted);
    const own = interleaveLogs([log.entries, spareEntries(root, wanted)]);
    return { ...log, entries: mergeLogs([entries, own]), gaps };
  } catch (thrown) {
    return { entries, damagedLines: 0, gaps, failure: asCoordError(thrown) };
  }
}

function subjectOf({ draft, message, from }: Act): string | undefined {
  return draft ?? message ?? from;
}

/** The last entry about each draft, message and mailbox. */
export function lastEntries<T extends Act>(entries: T[]): Map<string | undefined, T> {
  return new Map(entries.map((entry) => [subjectOf(entry), entry]));
}

/**
 * Drops the acts that the log already has as its last entry on their subject. It is for work that
 * resumes after a crash.
 */
export function unrecorded<T extends Act>(acts: T[], entries: LogEntry[]): T[] {
  const last = lastEntries<Act>(entries);
  return acts.filter((act) => {
    const before = last.get(subjectOf(act));
    last.set(subjectOf(act), act);
    return before?.event !== act.event || before.to !== act.to || before.after !== act.after;
  });
}

/** Reads a workspace's log, and warns of any damage. */
export function checkedLog(workspace: Workspace): LogEntry[] {
  const { root, state, warn } = workspace;
  checkState(state, root);
  const { entries, damagedLines, gaps, failure } = readLog(workspace);
  if (failure) throw failure;
  warnOfGaps(workspace, gaps);
  const problem = `skipped ${counted(damagedLines, "damaged line")} of ${statePaths(state).log}`;
  if (damagedLines > 0) warn({ problem, remedy: "" });
  return entries;
}
