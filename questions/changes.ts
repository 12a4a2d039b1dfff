// What has happened in a thread since somebody read it: an agent that drafted, or a person at a
// screen.
import { messageId } from "../mailbox/id.ts";
import { inOrderSent, isAutomatic, isQuestion, type Message } from "../mailbox/message.ts";
import type { Thread } from "./thread.ts";
import type { Threads } from "./threads.ts";

// Keeps the fingerprint well within a front matter's limit.
const MOST_IN_FINGERPRINT = 200;
const MOST_LATER = 5;

/**
 * The last messages of a conversation, each with a token that changes if the message is retracted.
 */
function fingerprintWords(threads: Threads, message: Message): Map<string, Message> {
  return new Map(
    threads.linkedTo([message]).filter((one) => !isAutomatic(one))
      .sort(inOrderSent).slice(-MOST_IN_FINGERPRINT)
      .map((one) => [`${messageId(one)}${threads.isRetracted(one) ? "-retracted" : ""}`, one]),
  );
}

/**
 * A string that changes when a message joins a conversation, or is retracted. Acknowledgements do
 * not count.
 */
export function threadFingerprint(threads: Threads, message: Message): string {
  return [...fingerprintWords(threads, message).keys()].join(" ");
}

/** The messages that have come, or were retracted, since a fingerprint was taken. */
export function newsSince(threads: Threads, message: Message, fingerprint: string = ""): Message[] {
  const seen = new Set(fingerprint.split(" "));
  return [...fingerprintWords(threads, message)].flatMap(([word, one]) =>
    seen.has(word) || messageId(one) === messageId(message) ? [] : [one]
  );
}

/**
 * The last messages after a thread's answer, unless the asker has only sent a notice in reply to
 * it, such as thanks.
 */
export function laterThanAnswer(
  threads: Threads,
  { request, answer, answers, followUps }: Thread,
): Message[] {
  if (answer === undefined) return [];
  const later = threads.linkedTo([request]).filter((one) =>
    inOrderSent(answer, one) < 0 && !answers.includes(one) &&
    !isAutomatic(one) && !threads.forwardOf(one) && !threads.isRetracted(one)
  );
  const mayOvertakeAnswer = (one: Message): boolean =>
    isQuestion(one) || followUps.includes(one) ||
    !threads.names.same(one.header.from, request.header.from);
  return later.some(mayOvertakeAnswer) ? later.sort(inOrderSent).slice(-MOST_LATER) : [];
}

/** Those of some messages that an earlier reading lacked, or that have changed since. */
export function changedSince(before: Threads, now: Threads, messages: Message[]): Message[] {
  return messages.filter((one) => {
    if (isAutomatic(one)) return false;
    const earlier = before.find(messageId(one));
    return earlier === undefined || before.isRetracted(earlier) !== now.isRetracted(one) ||
      JSON.stringify(earlier.header) !== JSON.stringify(one.header);
  });
}
