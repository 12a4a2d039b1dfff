// Reading the log.
import { attemptRead } from "../core/errors.ts";
import { readEnd, readTextIfPresent, statTarget } from "../core/files.ts";
import { isTime } from "../core/time.ts";
import { counted } from "../core/words.ts";
import { SPARE_LOG } from "../mailbox/names.ts";
import type { Act, LogEntry } from "./log.ts";
import { checkState } from "./check_state.ts";
import { areStrings } from "./record.ts";
import { statePaths } from "./state_paths.ts";
import type { Workspace } from "./workspace.ts";

const MOVES = ["closed", "retracted", "reopened"];
const RECENT_BYTES = 64 * 1024;

export interface Log {
  entries: LogEntry[];
  /** Lines that a crash cut short, or that are not entries at all. */
  damagedLines: number;
}

function parseEntry(line: string): LogEntry[] {
  try {
    const entry = JSON.parse(line) as LogEntry;
    return isTime(entry.at) && areStrings(entry.event, ...Object.values(entry)) ? [entry] : [];
  } catch {
    return [];
  }
}

function readLogFile(path: string, wanted: RegExp = /\S/): Log {
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "";
  const lines = text.split("\n").filter((line) => wanted.test(line));
  const entries = lines.flatMap(parseEntry);
  return { entries, damagedLines: lines.length - entries.length };
}

export function readStateLog(state: string): Log {
  return readLogFile(statePaths(state).log);
}

/** The last few hundred entries, at a cost that does not grow with the years. */
export function recentEntries(state: string): LogEntry[] {
  const path = statePaths(state).log;
  return attemptRead(path, () => readEnd(path, RECENT_BYTES)).split("\n").flatMap(parseEntry);
}

/** By time, but each log keeps its own order, which a wrong clock cannot upset. */
function interleaved(ours: LogEntry[], spare: LogEntry[]): LogEntry[] {
  let next = 0;
  const merged = ours.flatMap((entry) => {
    const first = next;
    while (next < spare.length && spare[next].at < entry.at) next++;
    return [...spare.slice(first, next), entry];
  });
  return merged.concat(spare.slice(next));
}

/** With the root's spare log. Anybody can write there, so only what the root could show counts. */
export function readLog({ root, state }: Pick<Workspace, "root" | "state">, wanted?: RegExp): Log {
  const log = readLogFile(statePaths(state).log, wanted);
  const path = `${root}/${SPARE_LOG}`;
  if (!attemptRead(path, () => statTarget(path))?.isFile) return log;
  const spare = readLogFile(path, wanted).entries
    .filter(({ event }) => [...MOVES, "forwarded", "sent", "held"].includes(event));
  return { ...log, entries: interleaved(log.entries, spare) };
}

/** The whole log, for work that a state which cannot be read must not stop. */
export function knownLog(workspace: Workspace): Log {
  try {
    return readLog(workspace);
  } catch {
    return { entries: [], damagedLines: 0 };
  }
}

function subjectOf({ draft, message, from }: Act): string | undefined {
  return draft ?? message ?? from;
}

/** The last entry about each draft, message and mailbox. */
export function lastEntries<T extends Act>(entries: T[]): Map<string | undefined, T> {
  return new Map(entries.map((entry) => [subjectOf(entry), entry]));
}

/** The acts that are not a log's last word on their subject, for work that resumes after a crash. */
export function unrecorded<T extends Act>(acts: T[], entries: LogEntry[]): T[] {
  const last = lastEntries<Act>(entries);
  return acts.filter((act) => {
    const before = last.get(subjectOf(act));
    last.set(subjectOf(act), act);
    return before?.event !== act.event || before.to !== act.to || before.after !== act.after;
  });
}

/** The log of a workspace, with a warning for what is damaged. */
export function checkedLog({ root, state, warn }: Workspace): LogEntry[] {
  checkState(state, root);
  const { entries, damagedLines } = readLog({ root, state });
  const problem = `skipped ${counted(damagedLines, "damaged line")} of ${statePaths(state).log}`;
  if (damagedLines > 0) warn({ problem, remedy: "" });
  return entries;
}

/** The reason in the log for a release whose text a person has changed. */
export const EDITED = "edited first";

/** What became of the drafts that agents wrote. */
export interface WrittenTally {
  /** Released as they were. */
  sent: number;
  /** Released after a person had changed them. */
  edited: number;
  /** Turned down by a person. */
  rejected: number;
  /** Questions that the agent said it could not answer. */
  declined: number;
}

/** Undefined until there is something to count. */
export function tallyWritten(entries: LogEntry[]): WrittenTally | undefined {
  const { sent = [], edited = [], rejected = [], declined = [] } = Object.groupBy(
    entries.filter(({ action }) => action === "written"),
    ({ event, reason }) => event !== "released" ? event : reason === EDITED ? "edited" : "sent",
  );
  const tally = {
    sent: sent.length,
    edited: edited.length,
    rejected: rejected.length,
    declined: declined.length,
  };
  return Object.values(tally).some(Boolean) ? tally : undefined;
}
