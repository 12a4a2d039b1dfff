import { shortHash } from "../core/hash.ts";
import type { Address } from "./message.ts";

/** A message's id. It stays the same when the message is archived or an order is claimed. */
export function messageId({ mailbox, file }: Pick<Address, "mailbox" | "file">): string {
  return shortHash(`${mailbox}/${file}`);
}
