import { UnavailableFile } from "../core/errors.ts";
import { NOT_VALID, skippedCopy, unreadableAmong } from "./gaps.ts";
import { isRepositoryMailbox } from "./kinds.ts";
import { deadlineOf, hopOf, type Message, relativePath } from "./message.ts";
import type { Orders } from "./order_queue.ts";
import type { Presence } from "./presence.ts";
import { ReadAhead } from "./read_ahead.ts";
import {
  FIRST_READ_BYTES,
  inboxOf,
  type Listing,
  type ReadOptions,
  type Skipped,
  unreadable,
} from "./read_folder.ts";
import type { Retirement } from "./retirement.ts";
import { hasOrigin } from "./root.ts";
import { conflictOriginal } from "./sync/copies.ts";

/** One mailbox's pending mail. */
export interface Mailbox {
  /** The mailbox's name, as spelled on disk. */
  name: string;
  /** Whether a repository has claimed the mailbox. */
  claimed: boolean;
  /** The path of that repository's checkout, if the claim records one. */
  origin?: string;
  /** Whether that checkout exists. If it is gone, the mailbox is treated as unclaimed. */
  checkout?: Presence;
  /** The machine that has the checkout, if this one does not. `origin` is then undefined. */
  machine?: string;
  /** The mailbox's new name, if its repository has been renamed on some machine. */
  renamedTo?: string;
  /** Present once the mailbox is retired. */
  retired?: Retirement;
  /** The mailbox's orders, if it has ever had any. */
  orders?: Orders;
  /** Whether the mailbox has an outbox, where its agent's mail is held for a person. */
  hasOutbox?: boolean;
  /** The inbox, in the order of the file names. */
  messages: Message[];
  /** A sync tool's conflict copies of those messages, if there are any. */
  copies?: Message[];
  /** Files in its inbox that may be mail, but are not named like it, if there are any. */
  misnamed?: Skipped[];
  /** Why the inbox could not be listed. `messages` is then empty, although the inbox may not be. */
  unreadable?: string;
  /** What could not be read: the whole inbox, or single files. */
  gaps?: Skipped[];
}

/** The options of every function that reads the mail root. */
export interface ScanOptions {
  /** The current time, in milliseconds since the epoch. */
  now: number;
  /** Called before each mailbox is read. */
  onProgress?: (done: number, total: number) => void;
  /**
   * Whether worker threads may read ahead in a large root. The call stays synchronous, and its
   * result is the same.
   */
  threads?: boolean;
  /** This machine's name, if several machines share the root. */
  machine?: string;
}

/** Builds a `Mailbox` from its inbox's listing, and checks whether it is claimed. */
export function asMailbox(
  root: string,
  name: string,
  { messages, copies, away, misnamed, failure }: Listing,
  entries?: Deno.DirEntry[],
): Mailbox {
  let claimed = false;
  try {
    claimed = isRepositoryMailbox(name) && hasOrigin(root, name, entries);
  } catch (error) {
    // An `.origin` that is only unavailable still counts as a claim.
    claimed = error instanceof UnavailableFile && !failure;
    if (claimed) away.push(unreadable(`${name}/.origin`, error));
    else failure ??= unreadable(`${name}/inbox`, error);
  }
  if (failure) return { name, claimed, messages: [], unreadable: failure.reason, gaps: [failure] };
  const mailbox: Mailbox = { name, claimed, messages };
  if (copies.length > 0) mailbox.copies = copies;
  if (misnamed) mailbox.misnamed = misnamed;
  if (away.length > 0) mailbox.gaps = away;
  return mailbox;
}

export function readMailbox(root: string, name: string, options: ReadOptions): Mailbox {
  return asMailbox(root, name, inboxOf(root, name, options));
}

/** Yields one inbox at a time, so that the caller need not hold them all in memory. */
export function* eachInbox(
  root: string,
  names: string[],
  { now, onProgress, threads }: Partial<ScanOptions>,
): Generator<Listing> {
  using ahead = new ReadAhead({
    root,
    mailboxes: names,
    folders: ["inbox"],
    bytes: FIRST_READ_BYTES,
  });
  for (let at = 0; at < names.length; at++) {
    onProgress?.(at, names.length);
    const inbox = inboxOf(root, names[at], { now, fetched: ahead.take(at).inbox });
    if (threads) ahead.passed(at, inbox.messages.length);
    yield inbox;
  }
}

export function eachMailbox(
  root: string,
  names: string[],
  options: Partial<ScanOptions>,
): Iterable<Mailbox> {
  return eachInbox(root, names, options).map((inbox, at) => asMailbox(root, names[at], inbox));
}

/** The folders and files of a mailbox that could not be read. */
export function unreadableIn({ gaps = [], messages }: Mailbox): Skipped[] {
  return [...gaps, ...unreadableAmong(messages)];
}

/**
 * Reports for everything in a mailbox that is unreadable, malformed, undated or a conflict copy.
 */
export function skippedIn({ gaps = [], copies = [], misnamed = [], messages }: Mailbox): Skipped[] {
  const skipped = [...gaps, ...misnamed, ...copies.map(skippedCopy)];
  for (const message of messages) {
    const reasons = message.flaw === undefined ? [] : [message.flaw];
    const { from = "", subject = "" } = message.header;
    if (from.includes("\ufffd") || subject.includes("\ufffd")) reasons.push(NOT_VALID);
    if (conflictOriginal(message.file)) {
      reasons.push("it is a conflict copy, and the original is gone");
    }
    for (const measured of [message.age, hopOf(message), deadlineOf(message)]) {
      if (measured?.known === false) reasons.push(measured.reason);
    }
    if (reasons.length === 0) continue;
    const entry = { path: relativePath(message), reason: reasons.join("; ") };
    skipped.push(
      message.unreadable ? { ...entry, unreadable: true, remedy: message.remedy } : entry,
    );
  }
  return skipped;
}
