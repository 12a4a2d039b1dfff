import { isFullyRead, skippedIn } from "./gaps.ts";
import { type Mailbox, readMailbox, type ScanOptions } from "./inboxes.ts";
import type { Message } from "./message.ts";
import { BROADCAST, MailboxNames } from "./names.ts";
import type { Skipped } from "./read_folder.ts";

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

export function namesOf({ mailboxes, foldsCase }: Scan): MailboxNames {
  return new MailboxNames(mailboxes.map(({ name }) => name), foldsCase);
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
