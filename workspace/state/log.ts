import { appendLines } from "../../core/atomic.ts";
import { inertJson } from "../../core/escape.ts";
import type { WrittenAt } from "../../mailbox/front_matter.ts";
import { statePaths } from "./state_paths.ts";

/**
 * One line of the log. It holds names, ids and coord's own words, and never mail's text. A
 * `claimed` or `done` entry also says where that happened.
 */
export interface LogEntry extends WrittenAt {
  /** When it happened. */
  at: string;
  /** What happened. */
  event:
    | "staged"
    | "drafted"
    | "declined"
    | "held"
    | "withdrawn"
    | "released"
    | "rejected"
    | "closed"
    | "retracted"
    | "reopened"
    | "forwarded"
    | "snoozed"
    | "unsnoozed"
    | "named"
    | "retired"
    | "configured"
    | "denied"
    | "agent-send" // Nothing writes this one, and stored logs hold it.
    | "sent"
    | "confirmed"
    | "approved"
    | "unapproved"
    | "relayed"
    | "taken"
    | "answered"
    | "acknowledged"
    | "claimed"
    | "returned"
    | "done"
    | "accepted"
    | "unaccepted"
    | "assigned";
  /** The draft's id. */
  draft?: string;
  /** The message's id. */
  message?: string;
  /** The mailbox that acted, or that the mail came from. */
  from?: string;
  /** The mailbox that holds the mail. */
  to?: string;
  /**
   * The kind of an acknowledgement, `written` for an agent's draft, or the event that a `relayed`
   * entry reports.
   */
  action?: string;
  /** The id of the message that a release delivered, or of a forwarded copy. */
  delivered?: string;
  /** A drafting agent's verdict: what the question needs instead of an answer. */
  verdict?: string;
  /** What a second reader has said of a draft: `objects`, `no-objection` or `failed`. */
  second_reader?: string;
  /** The reason, in coord's words or the person's. */
  reason?: string;
  /**
   * Message ids that mark a point in the thread: for a reopening, the answers so far; for a snooze,
   * the follow-ups so far.
   */
  after?: string;
  /** The SHA-256 of a message that the person wrote. */
  hash?: string;
  /**
   * The messages that the person was shown, as JSON: the mailbox, file name and SHA-256 of each.
   */
  shown?: string;
  /** On an approval, or an order of the person's: the commits that were there before the work. */
  started?: string;
  /** The working folder of an agent that chose its mailbox with a flag. */
  folder?: string;
  /** The machine that a mailbox's orders were assigned to. */
  assignee?: string;
  /** The machine whose log the entry is from, if several share the root. */
  machine?: string;
  /**
   * A logical clock for merging machines' logs: the time in milliseconds, or higher if the machine
   * had already seen a later entry.
   */
  turn?: string;
}

/** A log entry before it is given its time. */
export type Act = Omit<LogEntry, "at">;

export function appendToLog(state: string, entries: LogEntry[]): void {
  appendLines(statePaths(state).log, entries.map((entry) => inertJson(entry)), 0o600);
}
