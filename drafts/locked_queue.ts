import { scan } from "../mailbox/scan.ts";
import type { Policy } from "../settings/policy.ts";
import { lockQueue, openState } from "../state/folder.ts";
import { requireRoot } from "../state/workspace.ts";
import type { Intent } from "./intent.ts";
import { type ExaminedQueue, examineQueue, readQueue } from "./plan.ts";
import { recoverReleases } from "./recover.ts";

export interface DecisionOptions {
  root: string;
  state: string;
  policy: Policy;
  /** Read after the lock is taken, since a person may have looked at the drafts for long. */
  clock: () => number;
}

export interface Outcome {
  id: string;
  /** Why the decision was not carried out. */
  refused?: string;
}

export interface LockedQueue extends ExaminedQueue {
  /** Interrupted releases that turned out to have arrived. */
  recovered: Intent[];
}

/** Runs a person's decision under the queue lock, on mail that is measured anew. */
export async function withLockedQueue<T>(
  { root, state, policy, clock }: DecisionOptions,
  decide: (queue: LockedQueue) => T,
): Promise<T> {
  openState(state, root);
  using _lock = await lockQueue(state);
  requireRoot(root, state);
  const recovered = recoverReleases(root, state);
  const queue = examineQueue(scan(root, { now: clock() }), readQueue(state), policy);
  return decide({ ...queue, recovered });
}

export function goneReason(id: string, { recovered }: LockedQueue): string {
  return recovered.some(({ draft }) => draft === id)
    ? "an interrupted release had delivered it already"
    : "it is no longer staged: it was released, rejected or withdrawn meanwhile";
}
