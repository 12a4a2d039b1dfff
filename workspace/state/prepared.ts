import { asCoordError } from "../../core/errors.ts";
import { shortHash } from "../../core/hash.ts";
import { isTime } from "../../core/time.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

// The record of the scheduled job's drafting runs. It enforces the daily allowance, and is what the
// person is told about.

/**
 * A drafting run that the job has started. It is recorded before it runs, so that a killed one
 * counts too.
 */
export interface ScheduledRun {
  at: string;
  question: string;
  ended_at?: string;
  outcome?: "drafted" | "declined" | "failed";
  /** Why the run failed. It may quote the client. */
  reason?: string;
  /** True if every question would have failed in the same way, as with a lost login. */
  is_common?: boolean;
  usd?: number;
  tokens?: number;
}

/** The scheduled job's recent drafting runs. */
export interface Ledger {
  runs: ScheduledRun[];
  /** What kept runs from starting when the job last tried. */
  obstacles: string[];
}

/** What the scheduled job has drafted since the person last opened triage. */
export interface Prepared {
  /** The number of runs that drafted an answer. */
  drafted: number;
  /** The number of runs that gave a verdict instead. */
  declined: number;
  /** The number of runs that failed. */
  failed: number;
  /** The number of runs that are still going, or were killed since the job last ran. */
  unfinished: number;
  /** The cost in dollars that the client reported. Null if it reported none. */
  usd: number | null;
  /** The number of tokens that the client reported. Null if it reported none. */
  tokens: number | null;
  /** The number of runs that reported neither. */
  unpriced: number;
  /** Why runs failed or could not start, the latest first. The text is untrusted. */
  failures: string[];
}

export function readLedger(state: string): Ledger {
  return readRecord<Ledger>(statePaths(state).prepared, {
    isValid: ({ runs, obstacles }) =>
      runs.every(({ at }) => isTime(at)) && areStrings(...obstacles),
    remedy: "remove it, which begins the day's allowance anew",
  }) ?? { runs: [], obstacles: [] };
}

export function writeLedger(state: string, ledger: Ledger): void {
  writeRecord(statePaths(state).prepared, ledger);
}

function unseenIn(state: string): Ledger {
  try {
    const { runs, obstacles } = readLedger(state);
    const seen = readRecord<string>(statePaths(state).preparedSeen, {
      isValid: isTime,
      remedy: "remove it",
    }) ?? "";
    return { runs: runs.filter(({ at, ended_at = at }) => ended_at > seen), obstacles };
  } catch (thrown) {
    return { runs: [], obstacles: [asCoordError(thrown).message] };
  }
}

/**
 * Summarises the runs that the person has not been told of. Undefined if there is nothing to
 * report. Obstacles count only while `propose_daily` is set.
 */
export function readPrepared(state: string, proposeDaily: number): Prepared | undefined {
  const { runs, obstacles } = unseenIn(state);
  const reasons = [
    ...proposeDaily > 0 ? obstacles : [],
    ...runs.toReversed().flatMap(({ reason }) => reason ?? []),
  ];
  if (runs.length + reasons.length === 0) return undefined;
  const count = (wanted?: string): number =>
    runs.filter(({ outcome }) => outcome === wanted).length;
  const sum = (figure: "usd" | "tokens"): number | null =>
    runs.reduce<number | null>(
      (total, { [figure]: one }) => one === undefined ? total : (total ?? 0) + one,
      null,
    );
  return {
    drafted: count("drafted"),
    declined: count("declined"),
    failed: count("failed"),
    unfinished: count(undefined),
    usd: sum("usd"),
    tokens: sum("tokens"),
    unpriced: runs.filter(({ usd, tokens }) => (usd ?? tokens) === undefined).length,
    failures: [...new Set(reasons)].slice(0, 5),
  };
}

/** A key for each failure, so that the person is notified of it only once. */
export function failureKeys(state: string): string[] {
  const { runs, obstacles } = unseenIn(state);
  return [
    ...runs.filter(({ outcome }) => outcome === "failed").map(({ at }) => at),
    ...obstacles.map(shortHash),
  ];
}

/** Records that the person has been told of the job's runs up to now. */
export function markPreparedSeen(state: string, now: number): void {
  writeRecord(statePaths(state).preparedSeen, new Date(now).toISOString());
}
