import { readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** Each kind of event that a person is told of, with its words, in the order of a notification. */
export const EVENT_WORDS = {
  for_you: "for you",
  past_due: "past the deadline",
  ready: "ready to review",
  judged: "with a drafter's verdict",
  failed: "failed to draft",
  overdue: "newly overdue",
  dead: "newly dead",
  returned: "back from a snooze",
};

/** For each kind, a key for each event, which stays the same for as long as the event holds. */
export type EventKeys = Partial<Record<keyof typeof EVENT_WORDS, string[]>>;

/** The events that a person has been told of in one way, so that none is told twice. */
export interface Notified extends EventKeys {
  /** When the last burst of mail for the person began. */
  raised_at?: string;
  /** How many notifications it has raised. Absent, that is one. */
  raised?: number;
  /** Why the last notification failed. */
  failure?: string;
  /** When a hook last waited in vain for the server. */
  stalled_at?: string;
  /** Until when the server has asked to be left alone. ntfy.sh bans an address that does not obey. */
  paused_until?: string;
}

/** The record of the desktop's notifications, or of the pushes. */
export type NotifiedRecord = "notified" | "pushed";

export function readNotified(state: string, record: NotifiedRecord): Notified {
  return readRecord<Notified>(statePaths(state)[record], {
    isValid: (told) =>
      Object.keys(EVENT_WORDS).every((kind) => Array.isArray(told[kind as keyof EventKeys] ?? [])),
    remedy: "remove it, and you are told once more of what is overdue",
  }) ?? {};
}

export function writeNotified(state: string, record: NotifiedRecord, notified: Notified): void {
  writeRecord(statePaths(state)[record], notified);
}
