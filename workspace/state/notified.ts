import { readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/**
 * Each kind of event that the person is notified of, with its words, in the order that a
 * notification lists them.
 */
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

/** The events of each kind. Each has a key that stays the same for as long as the event lasts. */
export type EventKeys = Partial<Record<keyof typeof EVENT_WORDS, string[]>>;

/** The events that the person has been notified of on one channel, so that none is repeated. */
export interface Notified extends EventKeys {
  /** When the last burst of mail for the person began. */
  raised_at?: string;
  /** How many notifications that burst has raised. The default is one. */
  raised?: number;
  /** Why the last notification failed. */
  failure?: string;
  /** When a hook last timed out waiting for the server. */
  stalled_at?: string;
  /**
   * Until when the server has asked to be left alone. ntfy.sh bans an address that does not obey.
   */
  paused_until?: string;
  /** Which server that is. A pause does not apply once the setting names another. */
  paused_server?: string;
}

/** The name of a channel's record: "notified" for the desktop, and "pushed" for ntfy. */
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
