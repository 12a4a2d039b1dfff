import { messageId } from "../../mailbox/id.ts";
import type { Address } from "../../mailbox/message.ts";

/** Where a letter lies, or will lie once a person has released it. */
export interface Sent extends Address {
  isHeld?: boolean;
}

/** The sentence that tells a sender that their letter is held. */
export function heldNotice(sent: Sent): string {
  return `${
    messageId(sent)
  } is held, and is sent when a person releases it in "coord review"; do not send it again`;
}
