import { causeOf } from "../core/errors.ts";
import { statIfPresent } from "../core/files.ts";
import { hopOf, type Message, relativePath } from "./message.ts";
import { BROADCAST } from "./names.ts";
import { readFolder } from "./read_folder.ts";
import { isClaimed, listMailboxes } from "./root.ts";

/** One mailbox's pending mail. */
export interface Mailbox {
  /** As spelled on disk. */
  name: string;
  /** Whether a repository has opened it. */
  claimed: boolean;
  /** The inbox, in the order of the file names. */
  messages: Message[];
  /** Why the inbox could not be listed. `messages` is then empty, and means nothing. */
  unreadable?: string;
}

/** Something that could not be read or measured. */
export interface Skipped {
  /** Relative to the root. */
  path: string;
  /** Why, in words. */
  reason: string;
  /** Present when reading failed, as opposed to finding something malformed. */
  unreadable?: boolean;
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
}

/** What every reading of the root takes. */
export interface ScanOptions {
  /** Milliseconds since the epoch. */
  now: number;
  /** Called before each mailbox is read. */
  onProgress?: (done: number, total: number) => void;
}

export function readMailbox(root: string, name: string, now: number): Mailbox {
  const failed = (unreadable: string): Mailbox => ({
    name,
    claimed: false,
    messages: [],
    unreadable,
  });
  try {
    if (name.includes("\ufffd") && !statIfPresent(`${root}/${name}`)) {
      return failed("the mailbox's name is not UTF-8, so it cannot be opened");
    }
    const claimed = isClaimed(root, name);
    const inbox = readFolder(root, { mailbox: name, folder: "inbox" }, now);
    return inbox.known
      ? { name, claimed, messages: inbox.value }
      : { ...failed(inbox.reason), claimed };
  } catch (error) {
    return failed(`it cannot be read: ${causeOf(error)}`);
  }
}

/** One mailbox at a time, for callers that need not hold them all. */
export function* eachMailbox(root: string, { now, onProgress }: ScanOptions): Generator<Mailbox> {
  const names = listMailboxes(root);
  for (const [done, name] of names.entries()) {
    onProgress?.(done, names.length);
    yield readMailbox(root, name, now);
  }
}

export function isFullyRead({ unreadable, messages }: Mailbox): boolean {
  return unreadable === undefined && !messages.some((message) => message.unreadable);
}

export function skippedIn({ name, unreadable, messages }: Mailbox): Skipped[] {
  if (unreadable !== undefined) {
    return [{ path: `${name}/inbox`, reason: unreadable, unreadable: true }];
  }
  const skipped: Skipped[] = [];
  for (const message of messages) {
    const reasons = message.flaw === undefined ? [] : [message.flaw];
    for (const measured of [message.age, hopOf(message)]) {
      if (!measured.known) reasons.push(measured.reason);
    }
    if (reasons.length === 0) continue;
    const entry = { path: relativePath(message), reason: reasons.join("; ") };
    skipped.push(message.unreadable ? { ...entry, unreadable: true } : entry);
  }
  return skipped;
}

/** Reads the front matter of every pending message. It changes nothing. */
export function scan(root: string, options: ScanOptions): Scan {
  const mailboxes = [...eachMailbox(root, options)];
  const broadcast = readMailbox(root, BROADCAST, options.now);
  const all = [...mailboxes, broadcast];
  return {
    root,
    now: options.now,
    mailboxes,
    broadcasts: broadcast.messages,
    skipped: all.flatMap(skippedIn),
    complete: all.every(isFullyRead),
  };
}
