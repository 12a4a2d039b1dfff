// Which messages belong to a request's thread, and which of them are follow-ups.
import { inOrderSent, isAutomatic, isRequest, type Message } from "../mailbox/message.ts";
import type { Conversations } from "./conversations.ts";

export interface Descendants {
  /**
   * The request, the originals that it was forwarded from, and all that replies to them. In the
   * order sent.
   */
  messages: Message[];
  /** The follow-ups among them, including those that were retracted or forwarded. */
  followUps: Message[];
}

/**
 * Follows the replies down from a request. A follow-up is whatever the asker writes, whichever
 * message it replies to, and whatever else is sent to the holder, such as the person's note. What
 * is written in reply to one of `answers` came after the thread's end, and is no follow-up.
 */
export function descendantsOf(
  request: Message,
  answers: Message[],
  mail: Conversations,
): Descendants {
  const { names } = mail;
  const originals = mail.withOriginals(request);
  const isHolder = (name?: string): boolean =>
    originals.some(({ mailbox }) => names.same(name, mailbox));
  const isFromAsker = ({ header }: Message): boolean =>
    names.same(header.from, request.header.from);
  const isAddedToRequest = (one: Message): boolean =>
    !isAutomatic(one) && (isFromAsker(one) || isHolder(one.mailbox)) &&
    // The header decides when the names cannot: a mailbox can ask itself, and findings are sent in
    // an earlier holder's name.
    (one.header.followUp === "yes" || !isHolder(one.header.from));

  const members = new Set(originals);
  const followUps = new Set<Message>();
  const afterTheEnd = new Set(answers);
  for (const parent of members) {
    // A new question from the asker is part of this thread, but its replies are a thread of their
    // own.
    if (isRequest(parent) && !originals.includes(parent) && isAddedToRequest(parent)) continue;
    for (const reply of mail.repliesTo(parent).filter((one) => !members.has(one))) {
      members.add(reply);
      if (afterTheEnd.has(parent)) afterTheEnd.add(reply);
      else if (isAddedToRequest(reply)) followUps.add(reply);
    }
  }
  // An answer that is linked only by its subject was not reached through `in-reply-to`, so it is
  // added here.
  for (const answer of answers) members.add(answer);
  return { messages: mail.inOrder(members), followUps: [...followUps].sort(inOrderSent) };
}
