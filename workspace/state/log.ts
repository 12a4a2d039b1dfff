import { appendLines } from "../../core/atomic.ts";
import { inertJson } from "../../core/escape.ts";
import type { WrittenAt } from "../../mailbox/front_matter.ts";
import { statePaths } from "./state_paths.ts";

/** One line of the log. It holds names, ids and coord's own words, and never mail's text. A `claimed` or `done` entry also says where that happened. */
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
  /** The mailbox that acted, or that mail left. */
  from?: string;
  /** The mailbox that holds the mail. */
  to?: string;
  /** What an acknowledgement says, `written` for an agent's draft, or the act that is relayed. */
  action?: string;
  /** The id of the message that a release delivered, or of a forwarded copy. */
  delivered?: string;
  /** What a drafting agent has found a question to need. */
  verdict?: string;
  /** What a second reader has said of a draft: `objects`, `no-objection` or `failed`. */
  second_reader?: string;
  /** Why, in coord's words or a person's. */
  reason?: string;
  /** The ids of the answers that a reopening, or of the follow-ups that a snooze, came after. */
  after?: string;
  /** The SHA-256 of a message that the person wrote. */
  hash?: string;
  /** The files that they were shown with it, as JSON: the mailbox, name and SHA-256 of each. */
  shown?: string;
  /** On an approval, or an order of the person's: the commits that were there before the work. */
  started?: string;
  /** The folder of an agent that named the mailbox which it acted as. */
  folder?: string;
  /** The machine that a mailbox's orders were assigned to. */
  assignee?: string;
  /** The machine whose log it is from, where several share the root. */
  machine?: string;
  /** Its time in milliseconds, or more if its machine had seen a later entry. Logs are merged by it. */
  turn?: string;
}

/** An entry that has no time yet. */
export type Act = Omit<LogEntry, "at">;

export function appendToLog(state: string, entries: LogEntry[]): void {
  appendLines(statePaths(state).log, entries.map((entry) => inertJson(entry)), 0o600);
}
