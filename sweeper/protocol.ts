// The messages between a sweep's two processes. The supervisor writes an Assignment as one line,
// and "go" once it has shown the worker's Announcement. The worker writes Reports as JSON lines. If
// it ends without "done" or "failed", the sweep has failed.
import type { ErrorFacts } from "../core/errors.ts";
import type { Presence } from "../mailbox/presence.ts";
import type { Policy } from "../workspace/settings/policy.ts";
import type { MailEvents } from "./digest/events.ts";
import type { Digest } from "./digest/types.ts";

/** Everything that the worker is told. The secret ping URL is not included. */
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

export interface Change {
  id: string;
  from?: string;
  to?: string;
  action?: string;
  /** The age of the message that is acknowledged. Null if it is gone or undated. */
  age_seconds: number | null;
  reason?: string;
}

export interface Announcement {
  stage: Change[];
  withdraw: Change[];
  deferred: number;
  unmeasurable: number;
}

export interface WorkerResult {
  digest: Digest;
  events?: MailEvents;
}

export type Report =
  | { type: "plan"; plan: Announcement }
  | { type: "done" } & WorkerResult
  | { type: "failed"; error: ErrorFacts };
