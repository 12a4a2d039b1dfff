import { Away, FileError } from "../core/errors.ts";
import { statTarget } from "../core/files.ts";
import { hopOf, type Message, relativePath } from "./message.ts";
import { BROADCAST, conflictOriginal, MailboxNames } from "./names.ts";
import type { Orders } from "./order_queue.ts";
import { ReadAhead } from "./read_ahead.ts";
import {
  FIRST_READ_BYTES,
  gapsIn,
  readFolder,
  type ReadOptions,
  type Skipped,
  skippedCopy,
  unreadable,
} from "./read_folder.ts";
import { isClaimed } from "./root.ts";
import type { Presence, Retirement } from "./standing.ts";

/** One mailbox's pending mail. */
export interface Mailbox {
  /** As spelled on disk. */
  name: string;
  /** Whether a repository has opened it. */
  claimed: boolean;
  /** That repository's checkout, where its claim holds a path. */
  origin?: string;
  /** Whether that checkout is there. With one that is gone, the mailbox is as good as unclaimed. */
  checkout?: Presence;
  /** Present once it is retired. */
  retired?: Retirement;
  /** Its orders, if it has ever had any. */
  orders?: Orders;
  /** The inbox, in the order of the file names. */
  messages: Message[];
  /** A sync tool's conflict copies of them, if there are any. */
  copies?: Message[];
  /** Why the inbox could not be listed. `messages` is then empty, and means nothing. */
  unreadable?: string;
  /** What is missing from this picture: the whole inbox, or files that are away. */
  gaps?: Skipped[];
}

/** Everything that is pending under a root. */
export interface Scan {
  /** The folder that was scanned. */
  root: string;
  /** The time that ages are measured from, in milliseconds since the epoch. */
  now: number;
  /** Every mailbox, empty ones too. */
  mailboxes: Mailbox[];
  /** The messages to everyone. */
  broadcasts: Message[];
  /** What was unreadable, malformed or undated. */
  skipped: Skipped[];
  /** False when a folder or a file could not be read. */
  complete: boolean;
  /** Whether the root's volume ignores letter case, so that `Api` is the mailbox `api`. */
  foldsCase?: boolean;
}

/** What every reading of the root takes. */
export interface ScanOptions {
  /** Milliseconds since the epoch. */
  now: number;
  /** Called before each mailbox is read. */
  onProgress?: (done: number, total: number) => void;
  /** Lets threads help with a large root. The call stays synchronous, and its result the same. */
  threads?: boolean;
}

export function readMailbox(root: string, name: string, options: ReadOptions): Mailbox {
  const inbox = readFolder(root, { mailbox: name, folder: "inbox" }, options);
  let claimed = false;
  try {
    if (name.includes("\ufffd") && !statTarget(`${root}/${name}`)) {
      throw new FileError("the mailbox's name is not UTF-8, so it cannot be opened", "rename it");
    }
    claimed = name !== BROADCAST && isClaimed(root, name);
  } catch (error) {
    // A claim that is only away still stands.
    claimed = error instanceof Away && !inbox.failure;
    if (claimed) inbox.away.push(unreadable(`${name}/.origin`, error));
    else inbox.failure ??= unreadable(`${name}/inbox`, error);
  }
  const [{ messages, copies, failure }, gaps] = [inbox, gapsIn(inbox)];
  if (failure) return { name, claimed, messages: [], unreadable: failure.reason, gaps };
  return {
    name,
    claimed,
    messages,
    ...copies.length > 0 && { copies },
    ...gaps.length > 0 && { gaps },
  };
}

/** One mailbox at a time, for callers that need not hold them all. */
export function* eachMailbox(
  root: string,
  names: string[],
  { now, onProgress, threads }: ScanOptions,
): Generator<Mailbox> {
  using ahead = new ReadAhead({
    root,
    mailboxes: names,
    folders: ["inbox"],
    bytes: FIRST_READ_BYTES,
  });
  for (const [at, name] of names.entries()) {
    onProgress?.(at, names.length);
    const mailbox = readMailbox(root, name, { now, fetched: ahead.take(at).inbox });
    if (threads) ahead.passed(at, mailbox.messages.length);
    yield mailbox;
  }
}

export function namesOf({ mailboxes, foldsCase }: Scan): MailboxNames {
  return new MailboxNames(mailboxes.map(({ name }) => name), foldsCase);
}

export function isFullyRead({ unreadable, gaps, messages }: Mailbox): boolean {
  return !unreadable && !gaps && !messages.some((message) => message.unreadable);
}

export function skippedIn({ gaps = [], copies = [], messages }: Mailbox): Skipped[] {
  const skipped = [...gaps, ...copies.map(skippedCopy)];
  for (const message of messages) {
    const reasons = message.flaw === undefined ? [] : [message.flaw];
    if (conflictOriginal(message.file)) {
      reasons.push("it is a conflict copy, and the original is gone");
    }
    for (const measured of [message.age, hopOf(message)]) {
      if (!measured.known) reasons.push(measured.reason);
    }
    if (reasons.length === 0) continue;
    const entry = { path: relativePath(message), reason: reasons.join("; ") };
    skipped.push(
      message.unreadable ? { ...entry, unreadable: true, remedy: message.remedy } : entry,
    );
  }
  return skipped;
}

/** Adds the broadcasts to some mailboxes, and sums up what could not be read. */
export function scanOf(
  root: string,
  names: MailboxNames,
  mailboxes: Mailbox[],
  options: ScanOptions,
): Scan {
  const broadcast = readMailbox(root, BROADCAST, { now: options.now });
  const all = [...mailboxes, broadcast];
  return {
    root,
    now: options.now,
    mailboxes,
    broadcasts: broadcast.messages,
    skipped: all.flatMap(skippedIn),
    complete: all.every(isFullyRead),
    foldsCase: names.foldsCase,
  };
}

/** Whether a repository will see this mailbox's mail. */
export function isAttended({ claimed, checkout, retired }: Mailbox): boolean {
  return claimed && checkout !== "gone" && retired === undefined;
}
