import { kindOf, type Message } from "../mailbox/message.ts";
import type { Mailbox } from "../mailbox/scan.ts";

/** Notices and acknowledgements, and only where a repository has had the chance to see them. */
export function isTidiable(message: Message, { claimed }: Mailbox): boolean {
  const kind = kindOf(message);
  return claimed && (kind === "notice" || kind === "acknowledgement");
}
