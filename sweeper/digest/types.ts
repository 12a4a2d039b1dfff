import type { Complaint } from "../../core/errors.ts";
import type { WrittenCounts } from "../../drafts/summary.ts";
import type { Presence } from "../../mailbox/presence.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import type { Prepared } from "../../workspace/state/prepared.ts";

/** A message in a digest. Its texts are untrusted, and cut at 200 characters. */
export interface Item {
  /** The message's id. */
  id: string;
  /** Where it lies. */
  mailbox: string;
  /** Null when it names no sender. */
  from: string | null;
  /** Null when it has none. */
  subject: string | null;
  /** Null when unknown. */
  age_seconds: number | null;
}

/** One sender's wait on one mailbox, described by its oldest message. */
export interface Wait extends Item {
  /** How many replies this sender is owed. */
  count: number;
  /** Whether the oldest has reached `overdue_after`. */
  overdue: boolean;
  /** Whether the oldest is back from a snooze. */
  returned: boolean;
  /** The first lines of its body, where they were read. Untrusted. */
  excerpt?: string;
  /** The younger ones, in a digest that lists everything. */
  others?: Item[];
}

/** A question that is for the person, or has a deadline. */
export interface UrgentItem extends Item {
  /** Its deadline; null when it has none. */
  due: string | null;
}

/** A question that a person has put off. */
export interface SnoozedItem extends Item {
  /** When it returns, or returned. */
  until: string;
}

/** An order that is pending, or has been claimed for a day or more. */
export interface OrderItem extends Item {
  /** How long it has been claimed; null while it is pending. */
  claimed_seconds: number | null;
}

/** One mailbox in a digest. The counts are null when its inbox could not be listed. */
export interface MailboxDigest {
  /** As spelled on disk. */
  name: string;
  /** Every message in the inbox. */
  pending: number | null;
  /** Those that expect a reply. */
  debt: number | null;
  /** The debt that has reached `overdue_after`, backlog included. */
  overdue: number | null;
  /** The debt that has reached `backlog_after`. */
  backlog: number | null;
  /** The debt that is put off. It is not backlog. */
  snoozed: number | null;
  /** The part of the debt that the person has approved, and that waits for its agent. */
  approved: number | null;
  /** Whether a repository has opened it. */
  claimed: boolean;
  /** Whether that repository's checkout is there; null when the claim names none. */
  checkout: Presence | null;
  /** That checkout, unless it is gone. */
  path: string | null;
  /** The other machine that has the checkout, if this one has none. */
  machine?: string;
  /** How many senders wait, backlog, snoozed and approved aside. */
  senders: number;
  /** The eight of them that have waited longest, or all. */
  waiting: Wait[];
}

/** An exact count, and the first 20 of what was counted. */
export interface Sample<T> {
  /** How many there are. */
  count: number;
  /** The first 20, or all. */
  items: T[];
}

/** Old mail in a mailbox that no repository has claimed, or whose checkout is gone. */
export interface DeadLetters {
  /** The unclaimed mailbox. */
  mailbox: string;
  /** How many messages have reached `dead_letter_after`. */
  count: number;
  /** The age of the oldest. */
  age_seconds: number;
  /** The claimed mailbox that was probably meant. */
  likely: string | null;
}

/** What a sweep did to the drafts. Outside a sweep the first three are null: not measured. */
export interface DraftCounts {
  /** Staged by this sweep. */
  staged: number | null;
  /** Withdrawn by this sweep. */
  withdrawn: number | null;
  /** Due, but over a cap. */
  deferred: number | null;
  /** In the staging folder, and neither stale nor edited. */
  waiting: number;
}

/** Sums over the mailboxes that could be read. */
export interface Totals {
  /** Every message in an inbox. */
  pending: number;
  /** Those that expect a reply. */
  debt: number;
  /** The debt that has reached `overdue_after`, backlog included. */
  overdue: number;
  /** Messages in unclaimed mailboxes that have reached `dead_letter_after`. */
  dead_letters: number;
  /** The debt that has reached `backlog_after`. */
  backlog: number;
  /** The debt that is put off. */
  snoozed: number;
  /** The part of the debt that is approved. */
  approved: number;
  /** Notices and acknowledgements. */
  notices: number;
  /** The follow-ups in open threads. */
  follow_ups: number;
  /** Orders that wait on the person, who neither wrote nor approved them. They are no debt. */
  orders_to_decide: number;
  /** Messages to everyone, which `pending` leaves out. */
  broadcasts: number;
  /** Questions for the person, which the other sums leave out. */
  for_you: number;
  /** Open questions and orders whose deadline has come, the person's too. */
  past_due: number;
}

/** Another machine, as Syncthing knows it. */
export interface Peer {
  /** Its name in Syncthing. */
  name: string;
  /** Whether it is connected now. */
  connected: boolean;
  /** Null if it was never seen. */
  last_seen: string | null;
  /** Present if it is connected, but has paused the folder or not accepted it. */
  refuses?: boolean;
}

/** Whether the root is being carried to other machines. */
export interface SyncStatus {
  /** The machines that it is shared with. */
  peers: Peer[];
  /** Why mail may not be arriving; null when all is well. */
  fault: Complaint | null;
  /** Present when the fault is that Syncthing could not be asked, so that it may be working. */
  unknown?: boolean;
}

/** Who waits on whom. This is the JSON of `sweep --json`, `digest --json` and `digest.json`. */
export interface Digest {
  /** The version of this format. */
  version: 1;
  /** When it was measured. */
  generated_at: string;
  /** When the next sweep should have replaced a saved copy; null outside a sweep. */
  stale_after: string | null;
  /** The mailbox root. */
  root: string;
  /** False when a folder or a file could not be read. */
  complete: boolean;
  /** Sums over the mailboxes. */
  totals: Totals;
  /** The window of `new`. */
  since_seconds: number;
  /** The age at which debt is backlog. */
  backlog_after_seconds: number;
  /** Every mailbox, the longest wait first. */
  mailboxes: MailboxDigest[];
  /** Questions for the person that are not snoozed, the most urgent first. */
  for_you: Sample<UrgentItem>;
  /** Other questions, and orders, that are due within a day or past due, the soonest first. */
  due: Sample<UrgentItem>;
  /** Mail for the person that asks for nothing, oldest first. */
  to_read: Sample<Item>;
  /** Mail dated within the window, newest first. */
  new: Sample<Item>;
  /** Answers that wait to be read, oldest first. */
  answers: Sample<Item>;
  /** Mailboxes that wait on each other. */
  mutual: Sample<[string, string]>;
  /** Rings of three or more mailboxes, in which each waits on the next. */
  rings: Sample<string[]>;
  /** Questions and orders that are put off, the first to return first. */
  snoozed: Sample<SnoozedItem>;
  /** Approved requests that no agent has answered yet, the most urgent first, with the time since the yes. */
  approved: Sample<UrgentItem & { approved_seconds: number }>;
  /** Questions whose snooze has ended. */
  returned: Sample<SnoozedItem>;
  /** Debt that has reached `backlog_after`, oldest first. */
  backlog: Sample<Item>;
  /** Pending orders, oldest first. */
  orders: Sample<OrderItem>;
  /** Orders that have been claimed for a day or more, the longest first. */
  old_claims: Sample<OrderItem>;
  /** Unclaimed mailboxes with old mail, oldest first. */
  dead_letters: DeadLetters[];
  /** What was unreadable, malformed or undated. */
  skipped: Skipped[];
  /** The figures about acknowledgements. */
  drafts: DraftCounts;
  /** The figures about written drafts; null when they were not counted. */
  written: WrittenCounts | null;
  /** The work that was called done, and has not landed. A sweep runs no git, and leaves this out. */
  unlanded?: Sample<Item & { state: string }>;
  /** What the schedule has had drafted since triage was last opened, if anything. */
  prepared?: Prepared;
  /** Present with the `sync` setting. */
  sync?: SyncStatus;
}
