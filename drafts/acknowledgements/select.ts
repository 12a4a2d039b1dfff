import { atLeast, type Measured } from "../../core/measured.ts";
import { isOverdue } from "../../questions/urgency.ts";
import type { Policy } from "../../workspace/settings/policy.ts";

/** The four kinds of acknowledgement. */
export type Action = "queued" | "overdue" | "unclaimed" | "snoozed";

export const ACTIONS: Action[] = ["queued", "overdue", "unclaimed", "snoozed"];

/** All that the selector may know of a message. None of it is text from the message. */
export interface Facts {
  place: "inbox" | "broadcast" | "person" | "order" | "archive";
  malformed: boolean;
  /** The message is a copy that a sync tool made in a conflict. */
  conflictCopy?: boolean;
  debt: boolean;
  automatic: boolean;
  hop: Measured<number>;
  age: Measured<number>;
  sender: "mailbox" | "missing" | "reserved" | "stranger" | "retired" | "self";
  misaddressed: boolean;
  /** One of the two mailboxes has a name that a message could not carry. */
  unsafeName: boolean;
  optedOut: boolean;
  /** A checkout has claimed the mailbox, and that checkout still exists. */
  claimed: boolean;
  snoozed: boolean;
  /**
   * The question is being dealt with: an answer is drafted, it is approved, or it waits on its
   * asker.
   */
  spokenFor?: boolean;
}

/** Every reason for no draft, in the words that `explain` and the log use. */
export const REASONS = {
  archive: "the message was handled meanwhile",
  broadcast: "a broadcast is never acknowledged",
  person: "mail for the person is never acknowledged",
  order: "an order is never acknowledged",
  malformed: "the message's front matter cannot be trusted",
  conflictCopy: "the message is a sync tool's conflict copy",
  automatic: "the message was sent automatically",
  notice: "the message expects no reply",
  hops: "the message's hop is unreadable, or has reached max_hops",
  undated: "the message's age is unknown",
  backlog: "the message is older than backlog_after",
  missing: "the message names no sender",
  reserved: "the sender's name is reserved",
  stranger: "the sender is not an existing mailbox",
  retired: "the sender's mailbox is retired",
  self: "the message is from the mailbox to itself",
  misaddressed: `the message's "to" names another mailbox`,
  unsafeName: "a mailbox's name holds a control character",
  optedOut: "no_drafts lists the mailbox or the sender",
  spokenFor: "the question has a drafted answer, is approved, or was asked back",
  early: "the message is younger than ack_after",
  earlyUnclaimed:
    "no repository has claimed the mailbox, or its checkout is gone, and the message is younger than " +
    "dead_letter_after",
} as const;

export type Selection = { action: Action } | { action?: undefined; reason: keyof typeof REASONS };

/**
 * Chooses one acknowledgement, or gives the reason for none. The reasons to stay silent are checked
 * first.
 */
export function select(facts: Facts, policy: Policy): Selection {
  const { age, hop } = facts;
  if (facts.place !== "inbox") return { reason: facts.place };
  if (facts.malformed) return { reason: "malformed" };
  if (facts.conflictCopy) return { reason: "conflictCopy" };
  if (facts.automatic) return { reason: "automatic" };
  if (!facts.debt) return { reason: "notice" };
  if (!hop.known || hop.value >= policy.maxHops) return { reason: "hops" };
  if (!age.known) return { reason: "undated" };
  if (atLeast(age, policy.backlogAfter)) return { reason: "backlog" };
  if (facts.sender !== "mailbox") return { reason: facts.sender };
  if (facts.misaddressed) return { reason: "misaddressed" };
  if (facts.unsafeName) return { reason: "unsafeName" };
  if (facts.optedOut) return { reason: "optedOut" };
  if (facts.spokenFor) return { reason: "spokenFor" };
  if (facts.snoozed) return { action: "snoozed" };
  if (!facts.claimed) {
    const isDead = atLeast(age, policy.deadLetterAfter);
    return isDead ? { action: "unclaimed" } : { reason: "earlyUnclaimed" };
  }
  if (isOverdue(facts, policy)) return { action: "overdue" };
  return atLeast(age, policy.ackAfter) ? { action: "queued" } : { reason: "early" };
}
