// A marker file that asks the scheduled job's next run for a dry run of drafting, which calls no
// model. It is a file because the job's arguments are fixed.

import { removeIfPresent } from "../../core/files.ts";
import { isoTime, isTime, MINUTE } from "../../core/time.ts";
import { readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** A request that no job has taken up within this time is forgotten. */
export const LONGEST_TRIAL = 5 * MINUTE;

export function requestTrial(state: string, now: number): void {
  writeRecord(statePaths(state).trial, isoTime(now));
}

export function isTrialRequested(state: string, now: number): boolean {
  const at = readRecord<string>(statePaths(state).trial, { isValid: isTime, remedy: "remove it" });
  return at !== undefined && now - Date.parse(at) < LONGEST_TRIAL;
}

export function endTrial(state: string): void {
  removeIfPresent(statePaths(state).trial);
}
