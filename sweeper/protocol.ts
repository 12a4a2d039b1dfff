// The messages between a sweep's two processes. The supervisor writes an Assignment as one line,
// and "go" once it has shown the worker's Announcement. The worker writes Reports as JSON lines. If
// it ends without "done" or "failed", the sweep has failed.
import type { ErrorFacts } from "../core/errors.ts";
import type { Presence } from "../mailbox/presence.ts";
import type { Policy } from "../workspace/settings/policy.ts";
import type { MailEvents } from "./digest/events.ts";
import type { Digest } from "./digest/types.ts";

/**
 * Everything that the worker is told. It gets no secret from the settings, since it reads untrusted
 * mail.
 */
export interface Assignment {
  now: number;
  root: string;
  state: string;
  machine?: string;
  policy: Policy;
  /** Whether to only plan, and write nothing. */
  check: boolean;
  staleAfter: number;
  /**
   * Whether each checkout exists. The supervisor finds that out, since the worker may not look
   * outside the root.
   */
  checkouts: Record<string, Presence>;
  /** Whether to list the events that a notification could be about. */
  listEvents?: boolean;
  /** Whether those events include agents' drafts. */
  listDrafts?: boolean;
}

/**
 * An acknowledgement draft that a sweep will stage or withdraw. An acknowledgement is a reply in
 * fixed words, which tells a sender that its question is still waiting.
 */
export interface Change {
  /** The draft's id. */
  id: string;
  /** The mailbox that owes a reply. */
  from?: string;
  /** The mailbox that waits for it. */
  to?: string;
  /** The kind of acknowledgement, such as "queued". */
  action?: string;
  /** The age of the message that is acknowledged. Null if it is gone or undated. */
  age_seconds: number | null;
  reason?: string;
}

/** The worker's plan, which the supervisor prints before the worker carries it out. */
export interface Announcement {
  stage: Change[];
  withdraw: Change[];
  /** How many more drafts are due, but over the limits in the settings. */
  deferred: number;
  /** How many files were skipped because they are unreadable, malformed or undated. */
  unmeasurable: number;
}

export interface WorkerResult {
  digest: Digest;
  events?: MailEvents;
}

/** One line that the worker writes to the supervisor. */
export type Report =
  | { type: "plan"; plan: Announcement }
  | { type: "done" } & WorkerResult
  | { type: "failed"; error: ErrorFacts };
