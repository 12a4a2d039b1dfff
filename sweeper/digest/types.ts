import type { Complaint } from "../../core/errors.ts";
import type { WrittenCounts } from "../../drafts/summary.ts";
import type { Presence } from "../../mailbox/presence.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import type { Prepared } from "../../workspace/state/prepared.ts";

/** A message in a digest. Its sender and subject are untrusted, and are cut at 200 characters. */
export interface Item {
  /** The message's id. */
  id: string;
  /** The mailbox that holds it. */
  mailbox: string;
  /** Its sender. Null if it names none. */
  from: string | null;
  /** Its subject. Null if it has none. */
  subject: string | null;
  /** Its age. Null if that is unknown. */
  age_seconds: number | null;
}

/** What one mailbox owes one sender. The fields of `Item` describe the oldest of those messages. */
export interface Wait extends Item {
  /** How many replies this sender is owed. */
  count: number;
  /** Whether the oldest message is older than `overdue_after`. */
  overdue: boolean;
  /** Whether the oldest message is back from a snooze. */
  returned: boolean;
  /** The first lines of that message's body, if they were read. They are untrusted. */
  excerpt?: string;
  /** The sender's other messages, if the digest lists everything. */
  others?: Item[];
}

/** A question or an order in one of the lists that are sorted by urgency. */
export interface UrgentItem extends Item {
  /** Its deadline. Null if it has none. */
  due: string | null;
}

/** A question or an order that the person has snoozed. */
export interface SnoozedItem extends Item {
  /** When the snooze ends, or ended. */
  until: string;
}

/** An order that is pending, or has been claimed for a day or more. */
export interface OrderItem extends Item {
  /** How long ago it was claimed. Null while it is pending. */
  claimed_seconds: number | null;
}

/** One mailbox in a digest. The counts are null if its inbox could not be listed. */
export interface MailboxDigest {
  /** The mailbox's name, as spelled on disk. */
  name: string;
  /** The number of messages in the inbox. */
  pending: number | null;
  /** The number of replies that the mailbox owes. */
  debt: number | null;
  /** How many of `debt` are older than `overdue_after`, including the backlog. */
  overdue: number | null;
  /** How many of `debt` are older than `backlog_after`. */
  backlog: number | null;
  /** How many of `debt` are snoozed. They do not count as backlog. */
  snoozed: number | null;
  /** How many of `debt` the person has approved, so that they wait for the agent. */
  approved: number | null;
  /** Whether a repository has claimed the mailbox. */
  claimed: boolean;
  /** Whether that repository's checkout exists. Null if the claim records no path. */
  checkout: Presence | null;
  /** The checkout's path, unless it is gone. */
  path: string | null;
  /** The other machine that has the checkout, if this one has none. */
  machine?: string;
  /** How many senders are waiting, not counting backlog, snoozed or approved questions. */
  senders: number;
  /** The eight senders that have waited longest, or all if the digest lists everything. */
  waiting: Wait[];
}

/** An exact count, with the first 20 of the items that were counted. */
export interface Sample<T> {
  /** How many items there are. */
  count: number;
  /** The first 20 items, or all if the digest lists everything. */
  items: T[];
}

/** Old mail in a mailbox that no repository has claimed, or whose checkout is gone. */
export interface DeadLetters {
  /** The mailbox, which nobody reads. */
  mailbox: string;
  /** How many of its messages are older than `dead_letter_after`. */
  count: number;
  /** The age of its oldest message. */
  age_seconds: number;
  /** The claimed mailbox that the senders probably meant, if there is one. */
  likely: string | null;
}

/** Counts of acknowledgement drafts. The first three are null outside a sweep. */
export interface DraftCounts {
  /** How many this sweep staged. */
  staged: number | null;
  /** How many this sweep withdrew. */
  withdrawn: number | null;
  /** How many are due, but were deferred by `drafts_per_sweep` or `max_staged`. */
  deferred: number | null;
  /** How many are staged and can be released. */
  waiting: number;
}

/** Sums over the mailboxes that could be read. */
export interface Totals {
  /** The number of messages in all inboxes. */
  pending: number;
  /** The number of replies owed. */
  debt: number;
  /** How many of `debt` are older than `overdue_after`, including the backlog. */
  overdue: number;
  /**
   * The number of messages in mailboxes that nobody reads, and that are older than
   * `dead_letter_after`.
   */
  dead_letters: number;
  /** The number of replies owed that are older than `backlog_after`. */
  backlog: number;
  /** The number of replies owed that are snoozed. */
  snoozed: number;
  /** The number of replies owed for requests that the person has approved. */
  approved: number;
  /** Notices and acknowledgements. */
  notices: number;
  /** The number of pending messages that askers have added to their own open requests. */
  follow_ups: number;
  /**
   * The number of agents' orders that wait for the person's approval. `debt` does not include them.
   */
  orders_to_decide: number;
  /** The number of messages to everyone. `pending` does not include them. */
  broadcasts: number;
  /** The number of questions for the person. `pending` and `debt` do not include them. */
  for_you: number;
  /**
   * The number of open questions and orders that are past their deadline, including questions for
   * the person.
   */
  past_due: number;
}

/** Another machine, as Syncthing reports it. */
export interface Peer {
  /** Its name in Syncthing. */
  name: string;
  /** Whether it is connected now. */
  connected: boolean;
  /** When it was last connected. Null if it never was. */
  last_seen: string | null;
  /** True if it is connected, but has paused the folder or has not accepted it. */
  refuses?: boolean;
}

/** Whether Syncthing is synchronising the root with other machines. */
export interface SyncStatus {
  /** The machines that the root is shared with. */
  peers: Peer[];
  /** Why mail may not be arriving. Null if all is well. */
  fault: Complaint | null;
  /**
   * True if the fault is only that Syncthing could not be asked, so the sync may still be working.
   */
  unknown?: boolean;
}

/** Who waits on whom. This is the JSON of `sweep --json`, `digest --json` and `digest.json`. */
export interface Digest {
  /** The version of this format. */
  version: 1;
  /** When it was measured. */
  generated_at: string;
  /** When the next sweep should have replaced a saved copy. Null outside a sweep. */
  stale_after: string | null;
  /** The mailbox root. */
  root: string;
  /** False when a folder or a file could not be read. */
  complete: boolean;
  /** Sums over the mailboxes. */
  totals: Totals;
  /** How far back `new` reaches. */
  since_seconds: number;
  /** The age at which an unanswered question counts as backlog. */
  backlog_after_seconds: number;
  /** Every mailbox. Those with a pressing deadline come first, and then the longest wait. */
  mailboxes: MailboxDigest[];
  /** Questions for the person that are not snoozed, the most urgent first. */
  for_you: Sample<UrgentItem>;
  /** Other questions, and orders, that are due within a day or past due, the soonest first. */
  due: Sample<UrgentItem>;
  /** Mail for the person that asks for nothing, oldest first. */
  to_read: Sample<Item>;
  /** Mail that is younger than `since_seconds`, newest first. */
  new: Sample<Item>;
  /** Answers that wait to be read, oldest first. */
  answers: Sample<Item>;
  /** Pairs of mailboxes that wait on each other. */
  mutual: Sample<[string, string]>;
  /** Cycles of three or more mailboxes, in which each waits on the next. */
  rings: Sample<string[]>;
  /** Questions and orders that are snoozed, sorted by when the snooze ends. */
  snoozed: Sample<SnoozedItem>;
  /**
   * Approved requests that no agent has answered yet, most urgent first, each with the time since
   * its approval.
   */
  approved: Sample<UrgentItem & { approved_seconds: number }>;
  /** Questions whose snooze has ended. */
  returned: Sample<SnoozedItem>;
  /** Unanswered questions that are older than `backlog_after`, oldest first. */
  backlog: Sample<Item>;
  /** Pending orders, oldest first. */
  orders: Sample<OrderItem>;
  /** Orders that have been claimed for a day or more, the longest first. */
  old_claims: Sample<OrderItem>;
  /** The mailboxes that nobody reads and that have old mail, oldest first. */
  dead_letters: DeadLetters[];
  /** What was unreadable, malformed or undated. */
  skipped: Skipped[];
  /** The counts of acknowledgement drafts. */
  drafts: DraftCounts;
  /** The counts of agents' drafts. Null if they were not counted. */
  written: WrittenCounts | null;
  /**
   * The work that was called done, and has not landed. A sweep runs no git, and leaves this out.
   */
  unlanded?: Sample<Item & { state: string }>;
  /** What the scheduled job has drafted since triage was last opened, if anything. */
  prepared?: Prepared;
  /** The state of the sync. Present if the `sync` setting is on. */
  sync?: SyncStatus;
}
