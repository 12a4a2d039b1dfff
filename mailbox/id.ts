import { shortHash } from "../core/hash.ts";
import type { Address, Message } from "./message.ts";

/** A message's id. It stays the same when the message is archived or an order is claimed. */
export function messageId(
  { mailbox, file, sentAs }: Pick<Address, "mailbox" | "file" | "sentAs">,
): string {
  return shortHash(`${mailbox}/${sentAs ?? file}`);
}

/** Messages by their ids. Of namesakes, it is the pending one, or else the last to be archived. */
export function byId(messages: Message[]): Map<string, Message> {
  const rank = ({ folder, file, sentAs }: Message): number =>
    (folder.endsWith("archive") ? 0 : 2 ** 30) +
    (sentAs ? Number(file.match(/(\d*)\.md$/)![1]) : 0);
  const found = new Map<string, Message>();
  for (const message of messages) {
    const id = messageId(message);
    const other = found.get(id);
    if (other === undefined || rank(message) > rank(other)) found.set(id, message);
  }
  return found;
}
