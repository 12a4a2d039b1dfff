import { causeOf, type ErrorFacts, EXIT, sentenceOf } from "../../core/errors.ts";
import { removeIfPresent } from "../../core/files.ts";
import { known, type Measured, orNull, unknown } from "../../core/measured.ts";
import { HOUR, isoTime, isTime } from "../../core/time.ts";
import { readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** How long after its scheduled time a sweep may start without counting as late. */
export const LATE_AFTER = HOUR;

/** A sweep that has ended. */
export interface Run {
  /** When the sweep took the run lock. */
  started_at: string;
  /** When it ended, including its ping. */
  finished_at: string;
  /** Its exit code. */
  exit: number;
  /** What went wrong, if anything did. */
  error?: ErrorFacts;
  /**
   * What went wrong, as a sentence. Only records from earlier builds have this instead of `error`.
   */
  problem?: string;
  /** The time after which the next run counts as late. */
  stale_after?: string;
}

/**
 * The record of the scheduled sweeps, which shows whether the job is alive. Sweeps run by hand are
 * recorded apart, so they cannot hide a dead job.
 */
export interface ScheduledRuns {
  /** The last run that ended. */
  last?: Run;
  /** The start of the last run that exited 0. */
  last_success_at?: string;
  /** The start of the earliest run since `last` that has not ended. */
  unfinished_since?: string;
}

/** What went wrong in a run, as a sentence. Undefined if nothing did. */
export function problemOf(run?: Run): string | undefined {
  return run?.error ? sentenceOf(run.error) : run?.problem;
}

function isRun({ finished_at, exit }: Run): boolean {
  return isTime(finished_at) && Number.isInteger(exit);
}

function isValid(runs: ScheduledRuns): boolean {
  const { last, last_success_at, unfinished_since } = runs;
  return (last ?? unfinished_since) !== undefined &&
    (last === undefined || isRun(last)) &&
    [last_success_at, unfinished_since].every((time) => time === undefined || isTime(time));
}

export function readScheduledRuns(state: string): Measured<ScheduledRuns> {
  try {
    const remedy = "the next scheduled sweep writes it anew";
    return known(readRecord(statePaths(state).scheduledRuns, { isValid, remedy }) ?? {});
  } catch (error) {
    return unknown(causeOf(error));
  }
}

/**
 * The record of the scheduled sweeps, or an empty one if it is damaged. The next run then replaces
 * it.
 */
export function earlierRuns(state: string): ScheduledRuns {
  return orNull(readScheduledRuns(state)) ?? {};
}

/** Records that a scheduled sweep has started, so that one which is killed still leaves a trace. */
export function recordScheduledStart(state: string, now: number): void {
  const runs = earlierRuns(state);
  writeScheduledRuns(state, { unfinished_since: isoTime(now), ...runs });
}

export function recordScheduledEnd(state: string, run: Run): void {
  const last_success_at = run.exit === EXIT.ok
    ? run.started_at
    : earlierRuns(state).last_success_at;
  writeScheduledRuns(state, { last: run, last_success_at });
}

export function recordRunByHand(state: string, run: Run): void {
  writeRecord(statePaths(state).runByHand, run);
}

/**
 * The last sweep that was run by hand. Nothing depends on this record, so a damaged one is ignored.
 */
export function lastRunByHand(state: string): Run | undefined {
  try {
    return readRecord<Run>(statePaths(state).runByHand, { isValid: isRun, remedy: "" });
  } catch {
    return undefined;
  }
}

/** Writes the record of the scheduled sweeps, or removes it if it is empty. */
export function writeScheduledRuns(state: string, runs: ScheduledRuns): void {
  const path = statePaths(state).scheduledRuns;
  if (Object.keys(runs).length > 0) writeRecord(path, runs);
  else removeIfPresent(path);
}
