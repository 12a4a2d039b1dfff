import { CoordError, EXIT } from "../core/errors.ts";
import { type Kind, kindOf, type Message } from "../mailbox/message.ts";
import { BROADCAST, sameName } from "../mailbox/names.ts";
import { readMailbox } from "../mailbox/scan.ts";
import { readSeen, seenLine } from "../mailbox/seen.ts";
import { move } from "../mailbox/write/move.ts";
import { markSeen } from "../mailbox/write/seen.ts";

const ORDER: Kind[] = ["debt", "answer", "acknowledgement", "notice"];

/** One inbox's messages. One that cannot be listed is an error, never empty. */
export function pendingIn(root: string, mailbox: string, now: number): Message[] {
  const { messages, unreadable } = readMailbox(root, mailbox, now);
  if (unreadable === undefined) return messages;
  throw new CoordError(`${mailbox}/inbox: ${unreadable}; check its owner and mode`, EXIT.partial);
}

/** Debt first, and within each kind the oldest first. */
export function inReadingOrder(messages: Message[]): Message[] {
  return messages.toSorted((a, b) => ORDER.indexOf(kindOf(a)) - ORDER.indexOf(kindOf(b)));
}

/** The broadcasts of others that a mailbox has not been shown. */
export function unseenBroadcasts(root: string, mailbox: string, now: number): Message[] {
  const seen = readSeen(root, mailbox);
  return pendingIn(root, BROADCAST, now)
    .filter(({ file, header }) => !seen.has(seenLine(file)) && !sameName(header.from, mailbox));
}

/** What a message is to its reader, in coord's own words. */
export function roleOf(message: Message): string {
  if (message.mailbox === BROADCAST) return "broadcast";
  if (message.folder.startsWith("orders")) return "order";
  return kindOf(message) === "debt" ? "reply expected" : kindOf(message);
}

/**
 * Marks broadcasts seen and archives acknowledgements. Call it only with messages that were printed
 * whole, and only after every byte was written.
 */
export async function markDelivered(
  root: string,
  mailbox: string,
  shown: Message[],
): Promise<void> {
  const broadcasts = shown.filter((message) => message.mailbox === BROADCAST);
  await markSeen(root, mailbox, broadcasts.map(({ file }) => file));
  for (const message of shown) {
    if (message.mailbox === mailbox && kindOf(message) === "acknowledgement") {
      move(root, message, "archive");
    }
  }
}
