import { asCoordError } from "../core/errors.ts";
import { evictedName, listIfPresent, namesIn } from "../core/files.ts";
import { nearestOf } from "../core/nearest.ts";
import { GapError, skippedCopy, skippedLeftover, skippedRecordCopy } from "./gaps.ts";
import {
  asMailbox,
  eachInbox,
  type Mailbox,
  readMailbox,
  type ScanOptions,
  skippedIn,
} from "./inboxes.ts";
import { BROADCAST, HUMAN } from "./kinds.ts";
import type { Message } from "./message.ts";
import { MailboxNames } from "./names.ts";
import { listOrderFolders } from "./order_queue.ts";
import { Checkouts, type Presence } from "./presence.ts";
import type { Skipped } from "./read_folder.ts";
import { readRetirement } from "./retirement.ts";
import { entriesOf, readNames } from "./root.ts";
import { conflictOriginal } from "./sync/copies.ts";
import { listMachines } from "./sync/machines.ts";
import { isSharedRoot, MACHINES } from "./sync/sharing.ts";

/** What lies in the inboxes and order queues of a root. */
export interface PendingMail {
  /** The folder that was scanned. */
  root: string;
  /** The time that ages are measured from, in milliseconds since the epoch. */
  now: number;
  /** Every mailbox, including empty ones. */
  mailboxes: Mailbox[];
  /** The person's own mailbox, if it holds any mail. */
  person?: Mailbox;
  /** The messages to everyone. */
  broadcasts: Message[];
  /** What was unreadable, malformed or undated. */
  skipped: Skipped[];
  /** False when a folder or a file could not be read. */
  complete: boolean;
  /** Whether the root's volume ignores letter case, so that `Api` is the mailbox `api`. */
  foldsCase?: boolean;
  /** True if other machines write to the root. */
  isShared?: boolean;
}

interface PendingOptions extends ScanOptions {
  checkouts?: Record<string, Presence>;
}

function recordCopies(folder: string, names: string[]): Skipped[] {
  return names.filter((name) => conflictOriginal(name) && !name.endsWith(".md"))
    .map((name) => skippedRecordCopy(folder === "" ? name : `${folder}/${name}`));
}

/**
 * Reports for the conflict copies of the root's log, the lists of seen broadcasts, and the
 * machines' own files.
 */
function otherRecordCopies(root: string): Skipped[] {
  return ["", `${BROADCAST}/seen`, ...listMachines(root).map((name) => `${MACHINES}/${name}`)]
    .flatMap((folder) => recordCopies(folder, namesIn(`${root}/${folder}`)));
}

/**
 * Adds a mailbox's checkout, retirement, outbox and orders to it. Returns reports for whatever had
 * to be left out.
 */
function addDetails(
  root: string,
  mailbox: Mailbox,
  listed: Deno.DirEntry[] | undefined,
  { now, checkouts }: { now: number; checkouts: Checkouts },
): Skipped[] {
  const { name } = mailbox;
  const where = mailbox.claimed ? checkouts.of(name) : undefined;
  if (where) {
    const { path: origin, machine, presence: checkout } = where;
    Object.assign(mailbox, machine ? { machine } : { origin }, { checkout });
  }
  const renamedTo = mailbox.claimed ? undefined : checkouts.newNameOf(name);
  if (renamedTo) mailbox.renamedTo = renamedTo;
  if (mailbox.unreadable) return [];
  let place = name;
  try {
    const entries = (listed ?? listIfPresent(`${root}/${name}`)).map(({ name }) =>
      evictedName(name) ?? name
    );
    if (entries.includes(".retired")) mailbox.retired = readRetirement(root, name);
    if (entries.includes("outbox")) mailbox.hasOutbox = true;
    place = `${name}/orders`;
    if (entries.includes("orders")) mailbox.orders = listOrderFolders(root, name, now);
    const { copies = [], leftovers = [] } = mailbox.orders ?? {};
    return [
      ...copies.map(skippedCopy),
      ...leftovers.map(skippedLeftover),
      ...recordCopies(name, entries),
    ];
  } catch (thrown) {
    if (thrown instanceof GapError) return [{ ...thrown.gap, unreadable: true }];
    const { problem: reason, remedy } = asCoordError(thrown);
    return [{ path: place, reason, remedy, unreadable: true }];
  }
}

/**
 * Reads the front matter of everything in the inboxes and order queues, whether or not its thread
 * has ended.
 */
export function readPending(root: string, options: PendingOptions): PendingMail {
  const names = readNames(root);
  const isShared = isSharedRoot(root);
  const gaps = isShared ? otherRecordCopies(root) : [];
  const checkouts = new Checkouts({ root, machine: options.machine }, options.checkouts);
  const mailboxes = eachInbox(root, names.all, options).map((inbox, at) => {
    const entries = entriesOf(root, names.all[at]);
    const mailbox = asMailbox(root, names.all[at], inbox, entries);
    gaps.push(...addDetails(root, mailbox, entries, { now: options.now, checkouts }));
    return mailbox;
  }).toArray();
  const broadcast = readMailbox(root, BROADCAST, { now: options.now });
  const person = readMailbox(root, HUMAN, { now: options.now });
  const skipped = [...[...mailboxes, person, broadcast].flatMap(skippedIn), ...gaps];
  return {
    root,
    now: options.now,
    mailboxes,
    broadcasts: broadcast.messages,
    ...person.messages.length > 0 && { person },
    skipped,
    complete: !skipped.some(({ unreadable }) => unreadable),
    foldsCase: names.foldsCase,
    ...isShared && { isShared },
  };
}

/** The repositories' mailboxes, and the person's. */
export function inboxesIn({ mailboxes, person }: PendingMail): Mailbox[] {
  return person ? [person, ...mailboxes] : mailboxes;
}

export function messagesIn(mail: PendingMail): Message[] {
  return inboxesIn(mail).flatMap(({ messages }) => messages);
}

/** The orders that are waiting or taken. */
export function ordersIn({ mailboxes }: PendingMail): Message[] {
  return mailboxes.flatMap(({ orders }) =>
    orders ? [...orders.pending, ...orders.claimed.map(({ order }) => order)] : []
  );
}

export function namesOf({ mailboxes, foldsCase }: PendingMail): MailboxNames {
  return new MailboxNames(mailboxes.map(({ name }) => name), foldsCase);
}

/**
 * Whether anybody will read this mailbox's mail: it is the person's, or a repository that still
 * exists has claimed it.
 */
export function isAttended({ name, claimed, checkout, retired }: Mailbox): boolean {
  return name === HUMAN || claimed && checkout !== "gone" && retired === undefined;
}

/**
 * Returns a function that guesses, for a mailbox that nobody reads, which mailbox its mail was
 * meant for.
 */
export function likelyMailboxes(mailboxes: Mailbox[]): (mailbox: Mailbox) => string | undefined {
  const attended = new Set<string>(mailboxes.filter(isAttended).map(({ name }) => name));
  const nearest = nearestOf(attended);
  return ({ name, renamedTo = "", retired: { successor = renamedTo } = {} }) =>
    attended.has(successor) ? successor : nearest(name);
}
