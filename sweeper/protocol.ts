// The supervisor writes a Job as one line, then "go" after each Announcement has been shown.
// The worker answers in JSON lines. Ending without "done" or "failed" is a failure.
import type { Policy } from "../drafts/policy.ts";
import type { Digest } from "./digest/types.ts";

/** All that the worker is told. The ping URL is not in it. */
export interface Job {
  now: number;
  root: string;
  state: string;
  policy: Policy;
  /** Plan only, and write nothing. */
  check: boolean;
  staleAfter: number;
}

export interface Change {
  id: string;
  from?: string;
  to?: string;
  action?: string;
  /** The measured age of the message; null when it is gone or undated. */
  age_seconds: number | null;
  reason?: string;
}

export interface Announcement {
  stage: Change[];
  withdraw: Change[];
  deferred: number;
  unmeasurable: number;
}

export type Report =
  | { type: "plan"; plan: Announcement }
  | { type: "done"; digest: Digest }
  | { type: "failed"; exit: number; message: string };
