import { isTime } from "../core/time.ts";
import { type Address, relativePath } from "../mailbox/message.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** A question that a person has put off. */
export interface Snooze {
  /** The message's id. */
  message: string;
  /** When it returns. */
  until: string;
  /** Where it lies, relative to the root. */
  path: string;
}

export function readSnoozes(state: string): Snooze[] {
  return readRecord<Snooze[]>(statePaths(state).snoozes, {
    isValid: (snoozes) =>
      snoozes.every(({ message, until, path }) => areStrings(message, path) && isTime(until)),
    remedy: "restore it from a backup, or remove it, which brings every snoozed question back",
  }) ?? [];
}

/** The caller holds the queue lock. */
export function writeSnoozes(state: string, snoozes: Snooze[]): void {
  writeRecord(statePaths(state).snoozes, snoozes);
}

/** A function from a message to the end of its snooze, past or future; undefined if it has none. */
export function snoozeEnds(snoozes: Snooze[] = []): (message: Address) => number | undefined {
  // By path, which spares hashing every message for its id.
  const ends = new Map(snoozes.map(({ path, until }) => [path, Date.parse(until)]));
  return (message) => ends.size === 0 ? undefined : ends.get(relativePath(message));
}
