import { shortHash } from "../core/hash.ts";
import { type Address, isPending, type Message } from "./message.ts";

/** A message's id. It stays the same when the message is archived or an order is claimed. */
export function messageId(
  { mailbox, file, sentAs }: Pick<Address, "mailbox" | "file" | "sentAs">,
): string {
  return shortHash(`${mailbox}/${sentAs ?? file}`);
}

/**
 * Which of two messages with the same id that id refers to: the pending one, or else the one
 * archived last.
 */
export function outranks(a: Message, b: Message): boolean {
  const copy = ({ file, sentAs }: Message): number =>
    sentAs ? parseInt(file.split("-").at(-1)!) : 1;
  return isPending(a) === isPending(b) ? copy(a) > copy(b) : isPending(a);
}

/** Indexes messages by id. Of two with the same id, it keeps the one that `outranks` the other. */
export function byId(
  messages: Message[],
  idOf: (message: Message) => string = messageId,
): Map<string, Message> {
  const found = new Map<string, Message>();
  for (const message of messages) {
    const id = idOf(message);
    if (!found.has(id) || outranks(message, found.get(id)!)) found.set(id, message);
  }
  return found;
}
