import { asCoordError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { evictedName, listIfPresent } from "../core/files.ts";
import { nearestOf } from "../core/nearest.ts";
import { forwardedId } from "./forwards.ts";
import { skippedCopy } from "./gaps.ts";
import { messageId } from "./id.ts";
import { eachMailbox, type Mailbox, type ScanOptions } from "./inboxes.ts";
import { relativePath } from "./message.ts";
import { ordersOf } from "./order_queue.ts";
import { isAttended, type Scan, scanOf } from "./pending.ts";
import type { Skipped } from "./read_folder.ts";
import { originPath, readNames } from "./root.ts";
import { type Presence, presenceOf, readRetirement } from "./standing.ts";

/** The options of {@link scan}. */
export interface FullScanOptions extends ScanOptions {
  /** Whether each checkout is there, by its path, for a process that may not look outside the root. */
  checkouts?: Record<string, Presence>;
}

/** Adds what a mailbox holds besides its inbox. Returns what of that was left out. */
function addStanding(
  root: string,
  mailbox: Mailbox,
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
    const entries = listIfPresent(`${root}/${name}`).map(({ name }) => evictedName(name) ?? name);
    if (entries.includes(".retired")) mailbox.retired = readRetirement(root, name);
    place = `${name}/orders`;
    if (entries.includes("orders")) mailbox.orders = ordersOf(root, name, now);
    return mailbox.orders?.copies?.map(skippedCopy) ?? [];
  } catch (thrown) {
    const { problem: reason, remedy } = asCoordError(thrown);
    return [{ path: place, reason: reason.replace(`${place}: `, ""), remedy, unreadable: true }];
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
  const mailboxes = [...eachMailbox(root, names.all, options)];
  const gaps = mailboxes.flatMap((mailbox) => addStanding(root, mailbox, options));
  const forwarded = setAsideForwarded(mailboxes);
  const mail = scanOf(root, names, mailboxes, options);
  return {
    ...mail,
    skipped: [...mail.skipped, ...gaps, ...forwarded],
    complete: mail.complete && !gaps.some(({ unreadable }) => unreadable),
  };
}

/** A function from an unattended mailbox to the one that its mail was probably meant for. */
export function likelyMailboxes(mailboxes: Mailbox[]): (mailbox: Mailbox) => string | undefined {
  const attended = new Set<string>(mailboxes.filter(isAttended).map(({ name }) => name));
  const nearest = nearestOf(attended);
  return ({ name, retired: { successor = "" } = {} }) =>
    attended.has(successor) ? successor : nearest(name);
}
