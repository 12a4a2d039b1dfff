import { byId, messageId } from "../mailbox/id.ts";
import { isQuestion } from "../mailbox/message.ts";
import { type HeldMessage, readStillHeld } from "../mailbox/outbox.ts";
import { messagesIn } from "../mailbox/scan.ts";
import { type Scan, threadsIn } from "../questions/from_inboxes.ts";
import { hasApproval, needsAnswer } from "../questions/thread.ts";
import type { Policy } from "../workspace/settings/policy.ts";
import { stillWaits } from "./acknowledgements/examine.ts";
import { examineQueue } from "./acknowledgements/plan.ts";
import { readQueue } from "./acknowledgements/queue.ts";
import { listStaged } from "./acknowledgements/staging.ts";
import { type Proposal, readProposals } from "./written/proposals.ts";

/** Counts of the agents' drafts that the person can act on now. */
export interface WrittenCounts {
  /** Drafted answers to questions that are owed. */
  answers: number;
  /** Agents' own messages that wait for the person to release them. */
  held: number;
  /** The questions that have no draft yet, and that `propose` could draft. */
  undrafted: number;
}

/**
 * The messages that are still held in an outbox. An unreadable outbox counts as empty here, and
 * "coord drafts" reports it.
 */
function heldIn({ root, now }: Scan, mailbox: string): HeldMessage[] {
  try {
    return readStillHeld(root, mailbox, now);
  } catch {
    return [];
  }
}

/** How many acknowledgements wait. Those that the next sweep will withdraw are not counted. */
export function countStaged(mail: Scan, state: string, policy: Policy): number {
  if (listStaged(state).length === 0) return 0;
  return examineQueue(mail, readQueue(state), policy).drafts.filter(stillWaits).length;
}

/**
 * What `propose` has stored for the questions that are owed and not approved. Each is a drafted
 * answer, or a verdict: the agent's statement of what the question needs instead of an answer. It
 * reads no archive.
 */
export function standingProposals(mail: Scan, state: string): Proposal[] {
  const proposed = readProposals(state);
  if (proposed.length === 0) return [];
  // Computing ids is slow in a large root, so only the mailboxes that have a proposal are looked
  // at.
  const holders = new Set(proposed.map(({ header }) => header.from));
  const owed = byId(messagesIn(mail).filter((one) => holders.has(one.mailbox) && isQuestion(one)));
  const { threadOf } = threadsIn(mail);
  return proposed.filter(({ question }) =>
    owed.has(question) && !hasApproval(threadOf(owed.get(question)!))
  );
}

/**
 * The ids for a notification: `ready` has the drafts that the person can send, and `judged` the
 * verdicts, which are stored with the outcome "declined".
 */
export function writtenIds(mail: Scan, state: string): Record<"ready" | "judged", string[]> {
  const { ready = [], declined = [] } = Object.groupBy(
    standingProposals(mail, state),
    ({ outcome = "ready" }) => outcome,
  );
  const held = mail.mailboxes.flatMap(({ name, hasOutbox }) => hasOutbox ? heldIn(mail, name) : []);
  return { ready: [...ready, ...held].map(({ id }) => id), judged: declined.map(({ id }) => id) };
}

/** Counts the agents' drafts. It uses only the pending mail, since a sweep reads no archive. */
export function countWritten(mail: Scan, state: string): WrittenCounts {
  const proposed = Map.groupBy(standingProposals(mail, state), ({ header }) => header.from);
  const { threadOf } = threadsIn(mail);
  const counts = { answers: 0, held: 0, undrafted: 0 };
  for (const { name, messages, checkout, hasOutbox } of mail.mailboxes) {
    const held = hasOutbox ? heldIn(mail, name) : [];
    const own = new Map(proposed.get(name)?.map((one) => [one.question, one]));
    const replies = Map.groupBy(held, ({ header }) => header.inReplyTo);
    counts.held += held.length;
    for (const question of messages.filter(isQuestion)) {
      const id = own.size + held.length > 0 ? messageId(question) : "";
      const left = replies.get(id)?.length ?? 0;
      counts.held -= left;
      counts.answers += left +
        Number(own.has(id) && !own.get(id)!.outcome);
      const hasNoDraft = checkout === "present" && left === 0 && !own.has(id);
      if (hasNoDraft && needsAnswer(threadOf(question))) counts.undrafted++;
    }
  }
  return counts;
}
