import { asCoordError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { evictedName, listIfPresent } from "../core/files.ts";
import { nearestOf } from "../core/nearest.ts";
import { forwardedId } from "./forwards.ts";
import { GapError, skippedCopy, skippedIn } from "./gaps.ts";
import { messageId } from "./id.ts";
import { asMailbox, eachInbox, type Mailbox, readMailbox, type ScanOptions } from "./inboxes.ts";
import { BROADCAST } from "./kinds.ts";
import { type Message, relativePath } from "./message.ts";
import { MailboxNames } from "./names.ts";
import { listOrderFolders } from "./order_queue.ts";
import { type Presence, presenceOf } from "./presence.ts";
import type { Skipped } from "./read_folder.ts";
import { readRetirement } from "./retirement.ts";
import { entriesOf, originPath, readNames } from "./root.ts";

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

/** The options of {@link scan}. */
export interface FullScanOptions extends ScanOptions {
  /** Whether each checkout is there, by its path, for a process that may not look outside the root. */
  checkouts?: Record<string, Presence>;
}

/** Adds what a mailbox holds besides its inbox. Returns what of that was left out. */
function addDetails(
  root: string,
  mailbox: Mailbox,
  listed: Deno.DirEntry[] | undefined,
  { now, checkouts }: FullScanOptions,
): Skipped[] {
  const { name } = mailbox;
  const origin = mailbox.claimed ? originPath(root, name) : undefined;
  if (origin !== undefined) {
    mailbox.origin = origin;
    mailbox.checkout = checkouts ? checkouts[origin] ?? "unknown" : presenceOf(origin);
  }
  if (mailbox.unreadable) return [];
  let place = name;
  try {
    const entries = (listed ?? listIfPresent(`${root}/${name}`)).map(({ name }) =>
      evictedName(name) ?? name
    );
    if (entries.includes(".retired")) mailbox.retired = readRetirement(root, name);
    place = `${name}/orders`;
    if (entries.includes("orders")) mailbox.orders = listOrderFolders(root, name, now);
    return mailbox.orders?.copies?.map(skippedCopy) ?? [];
  } catch (thrown) {
    if (thrown instanceof GapError) return [{ ...thrown.gap, unreadable: true }];
    const { problem: reason, remedy } = asCoordError(thrown);
    return [{ path: place, reason, remedy, unreadable: true }];
  }
}

/** A forward that was interrupted leaves its original pending. The debt is the copy's alone. */
function setAsideForwarded(mailboxes: Mailbox[]): Skipped[] {
  const copies = mailboxes.flatMap(({ messages }) => messages.filter(forwardedId));
  const sources = new Set(copies.map(({ header }) => header.forwardedFrom));
  const byOriginal = new Map(copies.map((copy) => [forwardedId(copy), copy]));
  const skipped: Skipped[] = [];
  for (const mailbox of mailboxes.filter(({ name }) => sources.has(name))) {
    mailbox.messages = mailbox.messages.filter((message) => {
      const copy = byOriginal.get(messageId(message));
      if (copy === undefined) return true;
      skipped.push({
        path: relativePath(message),
        reason: `it was forwarded, but not archived; "coord forward ${messageId(message)} --to ` +
          `${shellWord(copy.mailbox)}" finishes that`,
      });
      return false;
    });
  }
  return skipped;
}

/** Reads the front matter of every pending message and order. It changes nothing. */
export function scan(root: string, options: FullScanOptions): Scan {
  const names = readNames(root);
  const gaps: Skipped[] = [];
  const mailboxes = eachInbox(root, names.all, options).map((inbox, at) => {
    const entries = entriesOf(root, names.all[at]);
    const mailbox = asMailbox(root, names.all[at], inbox, entries);
    gaps.push(...addDetails(root, mailbox, entries, options));
    return mailbox;
  }).toArray();
  const forwarded = setAsideForwarded(mailboxes);
  const broadcast = readMailbox(root, BROADCAST, { now: options.now });
  const skipped = [...[...mailboxes, broadcast].flatMap(skippedIn), ...gaps, ...forwarded];
  return {
    root,
    now: options.now,
    mailboxes,
    broadcasts: broadcast.messages,
    skipped,
    complete: !skipped.some(({ unreadable }) => unreadable),
    foldsCase: names.foldsCase,
  };
}

export function namesOf({ mailboxes, foldsCase }: Scan): MailboxNames {
  return new MailboxNames(mailboxes.map(({ name }) => name), foldsCase);
}

/** Whether a repository will see this mailbox's mail. */
export function isAttended({ claimed, checkout, retired }: Mailbox): boolean {
  return claimed && checkout !== "gone" && retired === undefined;
}

/** A function from an unattended mailbox to the one that its mail was probably meant for. */
export function likelyMailboxes(mailboxes: Mailbox[]): (mailbox: Mailbox) => string | undefined {
  const attended = new Set<string>(mailboxes.filter(isAttended).map(({ name }) => name));
  const nearest = nearestOf(attended);
  return ({ name, retired: { successor = "" } = {} }) =>
    attended.has(successor) ? successor : nearest(name);
}
