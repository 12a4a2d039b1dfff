import { DAY, isTime } from "../../core/time.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/**
 * The record of released and rejected acknowledgements, for one mailbox, sender and kind. The
 * messages in `ids` never get that acknowledgement again, and other messages get none until
 * `suppress_for` has passed since `at`.
 */
export interface Settling {
  /** The mailbox that owes a reply. */
  mailbox: string;
  /** The mailbox that waits for it. */
  sender: string;
  /** The kind of acknowledgement. */
  action: string;
  /** When one was last released or rejected. */
  at: string;
  /** The ids of the messages that never get this kind of acknowledgement again. */
  ids: string[];
}

/** A key for a mailbox and a sender. It is unambiguous, since neither name can hold a slash. */
export function pairKey({ mailbox, sender }: { mailbox: string; sender: string }): string {
  return `${mailbox}/${sender}`.normalize();
}

export function settlingKey(settling: Pick<Settling, "mailbox" | "sender" | "action">): string {
  return `${pairKey(settling)}/${settling.action}`;
}

export function isSettling({ mailbox, sender, action, at, ids }: Settling): boolean {
  return areStrings(mailbox, sender, action) && isTime(at) && ids.every((id) => areStrings(id));
}

export function readSettlings(state: string): Settling[] {
  return readRecord<Settling[]>(statePaths(state).settlings, {
    isValid: (settlings) => settlings.every(isSettling),
    remedy: "restore it from a backup, or remove it and accept that drafts which you have " +
      "released or rejected may be staged again",
  }) ?? [];
}

/**
 * Whether a record is dated a day or more in the future, because the clock was wrong. Its `ids`
 * still count, but its `at` is ignored.
 */
export function isAhead({ at }: Settling, now: number): boolean {
  return Date.parse(at) - now >= DAY;
}

/**
 * Merges the records that have the same key: all their ids, and the time of the last. So adding a
 * record twice does no harm.
 */
export function mergeSettlings(settlings: Settling[]): Settling[] {
  return [...Map.groupBy(settlings, settlingKey).values()]
    .map((same) => ({ ...same.at(-1)!, ids: [...new Set(same.flatMap(({ ids }) => ids))] }));
}

/**
 * Adds to the record of released and rejected acknowledgements. The caller must hold the queue
 * lock.
 */
export function recordSettlings(state: string, added: Settling[]): void {
  writeRecord(statePaths(state).settlings, mergeSettlings([...readSettlings(state), ...added]));
}
