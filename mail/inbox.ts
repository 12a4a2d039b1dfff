import { type Kind, kindOf, type Message } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import { gapError, type Listing, readFolder } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import { readSeen, seenLine } from "../mailbox/seen.ts";
import { markSeen } from "../mailbox/write/mark_seen.ts";
import { move } from "../mailbox/write/move.ts";

const ORDER: Kind[] = ["debt", "answer", "acknowledgement", "notice"];

/** One inbox's messages. One that cannot be listed is an error, never empty. */
export function pendingIn(root: string, mailbox: string, now: number): Listing {
  const inbox = readFolder(root, { mailbox, folder: "inbox" }, now);
  if (inbox.failure) throw gapError(inbox.failure);
  return inbox;
}

/** Debt first, and within each kind the oldest first. */
export function inReadingOrder(messages: Message[]): Message[] {
  return messages.toSorted((a, b) => ORDER.indexOf(kindOf(a)) - ORDER.indexOf(kindOf(b)));
}

/** The broadcasts of others that a mailbox has not been shown. */
export function unseenBroadcasts(root: string, mailbox: string, now: number): Listing {
  const [seen, names] = [readSeen(root, mailbox), readNames(root)];
  const { messages, away } = pendingIn(root, BROADCAST, now);
  const isNew = ({ file, header }: Message): boolean =>
    !seen.has(seenLine(file)) && !names.same(header.from, mailbox);
  return { messages: messages.filter(isNew), away };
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
