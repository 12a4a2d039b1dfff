import { DAY } from "../../core/time.ts";

/** When a sweep drafts acknowledgements, and how many. Durations are in milliseconds. */
export interface Policy {
  /** The age at which a question in a claimed mailbox gets a `queued` acknowledgement. */
  ackAfter: number;
  /** The age at which mail in an unclaimed mailbox is a dead letter. */
  deadLetterAfter: number;
  /** The age at which an unanswered question is overdue. */
  overdueAfter: number;
  /**
   * The age at which a question is backlog: it gets no acknowledgement, and the digest only counts
   * it.
   */
  backlogAfter: number;
  /**
   * How long before a mailbox may send the same kind of acknowledgement to the same sender again.
   */
  suppressFor: number;
  /** A message whose `hop` is at least this gets no acknowledgement. */
  maxHops: number;
  /** The most new acknowledgements in one sweep. */
  draftsPerSweep: number;
  /** The most acknowledgements waiting at once. */
  maxStaged: number;
  /** Mailboxes that neither get nor send acknowledgements. */
  noDrafts: string[];
}

/** The policy of an empty settings file. */
export const DEFAULT_POLICY: Policy = {
  ackAfter: DAY,
  deadLetterAfter: 3 * DAY,
  overdueAfter: 7 * DAY,
  backlogAfter: 30 * DAY,
  suppressFor: 7 * DAY,
  maxHops: 10,
  draftsPerSweep: 10,
  maxStaged: 50,
  noDrafts: [],
};
