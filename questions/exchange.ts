// The messages that a person is shown before they act on a thread.
import { inOrderSent, isAutomatic, isRequest, type Message } from "../mailbox/message.ts";
import type { Threads } from "./threads.ts";

// A chain of questions, each in reply to the last, can be of any length.
const MOST_EARLIER_THREADS = 5;

export interface Exchange {
  /** The threads that led to this one, as when a question is asked again. */
  earlier: Message[];
  /** The thread itself, beginning with its request. */
  own: Message[];
}

/** Acknowledgements say nothing, and the text of a forwarded original stands in its copy. */
function isWorthReading(threads: Threads, message: Message): boolean {
  return !isAutomatic(message) && !threads.forwardOf(message);
}

export function exchangeOf(threads: Threads, given: Message): Exchange {
  const message = threads.latest(given);
  const later = isRequest(message)
    ? threads.threadOf(message).messages
    : threads.repliesTo(message);
  const own = new Set([message, ...later.filter((one) => isWorthReading(threads, one))]);
  const earlier = new Set<Message>();
  let oldest = message;
  for (let i = 0; i < MOST_EARLIER_THREADS; i++) {
    const parent = threads.find(oldest.header.inReplyTo);
    if (parent === undefined) break;
    const [thread] = threads.threadsAround(parent);
    for (const one of thread?.messages ?? [parent]) earlier.add(one);
    oldest = thread?.request ?? parent;
  }
  return {
    earlier: [...earlier.difference(own)].filter((one) => isWorthReading(threads, one))
      .sort(inOrderSent),
    own: [...own],
  };
}

export function wholeExchangeOf(threads: Threads, message: Message): Message[] {
  const { earlier, own } = exchangeOf(threads, message);
  return [...earlier, ...own];
}
