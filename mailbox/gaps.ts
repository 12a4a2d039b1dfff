// A gap is a file or folder that a reading of the mail had to leave out. This file describes gaps,
// and turns them into errors.
import { CoordError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { messageId } from "./id.ts";
import { isBroadcast } from "./kinds.ts";
import { isOrder, type Message, relativePath } from "./message.ts";
import type { Listing, Skipped } from "./read_folder.ts";

export const NOT_VALID = "some of it was not valid UTF-8, and shows as \ufffd";

/** The report for a message that is a sync tool's conflict copy. */
export function skippedCopy(copy: Message): Skipped {
  const file = shellWord(copy.file);
  const mailbox = shellWord(copy.mailbox);
  const command = isOrder(copy)
    ? `coord order done ${file} --repo ${mailbox}`
    : `coord done ${file} --repo ${mailbox}`;
  return {
    path: relativePath(copy),
    reason: "it is a sync tool's conflict copy, and is not owed",
    remedy: isBroadcast(copy) ? "remove it" : `"${command}" archives it`,
  };
}

/** The report for an order that a sync tool has left in two folders. */
export function skippedLeftover(order: Message): Skipped {
  return {
    path: relativePath(order),
    reason: "a sync tool has left it in two folders, and it counts in the later one",
    remedy: `"coord order done ${messageId(order)} --repo ${
      shellWord(order.mailbox)
    }" clears it, once the work is done`,
    collision: true,
  };
}

/**
 * The report for a conflict copy of one of coord's own files. Such a copy is read together with its
 * original.
 */
export function skippedRecordCopy(path: string): Skipped {
  const isList = !/\.(origin|about|retired|json)$/.test(path);
  return {
    path,
    reason: "two machines wrote one file, and this is a sync tool's conflict copy",
    remedy: isList
      ? "its lines count too; append them to the original, and remove it"
      : "keep the right one of the two",
    collision: true,
  };
}

/** The error for a gap, when the caller cannot go on without what is missing. */
export class GapError extends CoordError {
  constructor(readonly gap: Skipped) {
    super({ kind: "partial", problem: `${gap.path}: ${gap.reason}`, remedy: gap.remedy ?? "" });
  }
}

/** A listing's messages. It throws if the folder, or any file in it, was unavailable. */
export function wholeFolder(listing: Listing): Message[] {
  const gap = listing.failure ?? listing.away[0];
  if (gap) throw new GapError(gap);
  return listing.messages;
}

/**
 * Returns the message, or throws if it could not be read. It guards an action that depends on the
 * message's content.
 */
export function readable(message: Message): Message {
  if (!message.unreadable) return message;
  throw new GapError({
    path: relativePath(message),
    reason: message.flaw!,
    remedy: message.remedy,
  });
}

/** A report for each of the messages that could not be read. */
export function unreadableAmong(messages: Message[]): Skipped[] {
  return messages.filter(({ unreadable }) => unreadable).map((message) => (
    { path: relativePath(message), reason: message.flaw!, unreadable: true, remedy: message.remedy }
  ));
}
