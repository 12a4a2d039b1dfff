// The older shell scripts that share the mail folder write replies without in-reply-to, so only
// their subjects can link them to a question.
import { largestFirst } from "../core/measured.ts";
import { inOrderSent, isAutomatic, type Message } from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";

const REPLY_PREFIX = /^(\s*re\s*:)+/i;

function topicOf({ header: { subject = "" } }: Message): string {
  return subject.replace(REPLY_PREFIX, "").trim().toLowerCase().normalize();
}

/** Whether only its `Re:` subject shows a message to be a reply. */
export function needsGuess({ header }: Message): boolean {
  return header.inReplyTo === undefined && !header.forwardedId &&
    REPLY_PREFIX.test(header.subject ?? "");
}

/**
 * Guesses the parent of each reply that has only a `Re:` subject. That is the latest earlier
 * message with that subject from the reply's addressee, or failing that, from its own sender.
 */
export function guessParents(messages: Message[], names: MailboxNames): Map<Message, Message> {
  const parents = new Map<Message, Message>();
  const topics = new Set(messages.filter(needsGuess).map(topicOf));
  if (topics.size === 0) return parents;
  const candidates = messages
    .filter((one) => one.age.known && !isAutomatic(one) && topics.has(topicOf(one)))
    .sort((a, b) =>
      largestFirst(a.age, b.age) || Number(needsGuess(a)) - Number(needsGuess(b)) ||
      inOrderSent(a, b)
    );
  const latest = new Map<string, Message>();
  for (const message of candidates) {
    const { mailbox, header: { from } } = message;
    const sender = names.find(from) ?? from;
    const forth = `${sender}/${mailbox}/${topicOf(message)}`;
    const parent = latest.get(`${mailbox}/${sender}/${topicOf(message)}`) ?? latest.get(forth);
    if (parent && needsGuess(message)) parents.set(message, parent);
    latest.set(forth, message);
  }
  return parents;
}
