import { isTime } from "../../core/time.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** A question that a person has snoozed. */
export interface Snooze {
  /** The message's id. */
  message: string;
  /** When the snooze ends. */
  until: string;
  /** The message's path, relative to the root. */
  path: string;
}

export function readSnoozes(state: string): Snooze[] {
  return readRecord<Snooze[]>(statePaths(state).snoozes, {
    isValid: (snoozes) =>
      snoozes.every(({ message, until, path }) => areStrings(message, path) && isTime(until)),
    remedy: "restore it from a backup, or remove it, which brings every snoozed question back",
  }) ?? [];
}

/** Replaces the list of snoozes. The caller must hold the queue lock. */
export function writeSnoozes(state: string, snoozes: Snooze[]): void {
  writeRecord(statePaths(state).snoozes, snoozes);
}
