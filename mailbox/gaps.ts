// What a reading lacks, as something to report or as an error.
import { CoordError, usageError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { conflictOriginal } from "./copies.ts";
import { messageId } from "./id.ts";
import type { Mailbox } from "./inboxes.ts";
import { hopOf, isOrder, type Message, relativePath } from "./message.ts";
import { BROADCAST } from "./names.ts";
import type { Listing, Skipped } from "./read_folder.ts";

/** A conflict copy, as something that was left out. */
export function skippedCopy(copy: Message): Skipped {
  const [file, mailbox] = [shellWord(copy.file), shellWord(copy.mailbox)];
  const command = isOrder(copy)
    ? `coord order done ${file} --repo ${mailbox}`
    : `coord done ${file} --repo ${mailbox}`;
  return {
    path: relativePath(copy),
    reason: "it is a sync tool's conflict copy, and is not owed",
    remedy: copy.mailbox === BROADCAST ? "remove it" : `"${command}" archives it`,
  };
}

export function gapError({ path, reason, remedy = "" }: Skipped): CoordError {
  return new CoordError({ kind: "partial", problem: `${path}: ${reason}`, remedy: remedy });
}

/** A listing's messages, for callers to whom a gap is an error. */
export function wholeFolder(listing: Listing): Message[] {
  const gap = listing.failure ?? listing.away[0];
  if (gap) throw gapError(gap);
  return listing.messages;
}

/** For an act that depends on what a message says. */
export function readable(message: Message): Message {
  if (!message.unreadable) return message;
  throw gapError({ path: relativePath(message), reason: message.flaw!, remedy: message.remedy });
}

/** Refuses a conflict copy, for an act that would leave its original as it is. */
export function notACopy(message: Message): Message {
  if (message.copyOf === undefined) return message;
  const original = messageId({ mailbox: message.mailbox, file: message.copyOf });
  throw usageError(
    `${messageId(message)} is a sync tool's conflict copy`,
    `use ${original} instead`,
  );
}

/** Each message that could not be read, as a gap. */
export function unreadAmong(messages: Message[]): Skipped[] {
  return messages.filter(({ unreadable }) => unreadable).map((message) => (
    { path: relativePath(message), reason: message.flaw!, unreadable: true, remedy: message.remedy }
  ));
}

/** The folders and files of a mailbox that could not be read. */
export function unreadIn({ gaps = [], messages }: Mailbox): Skipped[] {
  return [...gaps, ...unreadAmong(messages)];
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
