// The messages that a person is shown before they act on a thread.
import { inOrderSent, isAutomatic, isRequest, type Message } from "../mailbox/message.ts";
import type { Threads } from "./threads.ts";

// A chain of questions, each in reply to the last, can be of any length.
const MOST_EARLIER_THREADS = 5;

/**
 * Acknowledgements are left out as empty, and a forwarded original because its copy has the same
 * text.
 */
function isWorthReading(threads: Threads, message: Message): boolean {
  return !isAutomatic(message) && !threads.forwardOf(message);
}

/** A message's own thread, beginning with the message itself where it lies now. */
export function ownMessages(threads: Threads, given: Message): Message[] {
  const message = threads.latest(given);
  const later = isRequest(message)
    ? threads.threadOf(message).messages
    : threads.repliesTo(message);
  return [...new Set([message, ...later.filter((one) => isWorthReading(threads, one))])];
}

/** The threads that led to a message, as when a question is asked again. */
export function earlierMessages(threads: Threads, given: Message): Message[] {
  const earlier = new Set<Message>();
  let oldest = threads.latest(given);
  for (let i = 0; i < MOST_EARLIER_THREADS; i++) {
    const parent = threads.find(oldest.header.inReplyTo);
    if (parent === undefined) break;
    const thread = isRequest(parent) ? threads.threadOf(parent) : threads.threadsAround(parent)[0];
    for (const one of thread?.messages ?? [parent]) earlier.add(one);
    oldest = thread?.request ?? parent;
  }
  return [...earlier.difference(new Set(ownMessages(threads, given)))]
    .filter((one) => isWorthReading(threads, one)).sort(inOrderSent);
}
