import { messageId } from "../mailbox/id.ts";
import { inOrderSent, isAutomatic, type Message } from "../mailbox/message.ts";
import type { MailStatus, Questions } from "./status.ts";

// What has joined a thread since somebody read it: an agent that drafted, or a person at a screen.

// Keeps the mark well within a front matter's limit.
const MOST_MARKED = 200;
const MOST_LATER = 5;

/** The end of a thread, each message under a word that changes if it is taken back. */
function marked(questions: Questions, message: Message): Map<string, Message> {
  return new Map(
    questions.tiedTo([questions.refreshed(message)]).filter((one) => !isAutomatic(one))
      .sort(inOrderSent).slice(-MOST_MARKED)
      .map((one) => [`${messageId(one)}${questions.isRetracted(one) ? "-retracted" : ""}`, one]),
  );
}

/** How a message's thread stands now. Acknowledgements say nothing, and are left out. */
export function threadFingerprint(questions: Questions, message: Message): string {
  return [...marked(questions, message).keys()].join(" ");
}

/** What has come, or was taken back, since a mark was made. */
export function newsSince(questions: Questions, message: Message, mark: string = ""): Message[] {
  const seen = new Set(mark.split(" "));
  return [...marked(questions, message)].flatMap(([word, one]) =>
    seen.has(word) || messageId(one) === messageId(message) ? [] : [one]
  );
}

/** The last messages after an answer, if its writer has said more or the asker has made a correction. */
export function laterThanAnswer(
  questions: Questions,
  { message, answer, earlier = [] }: MailStatus,
): Message[] {
  if (answer === undefined) return [];
  const later = questions.withAllBelow(message).filter((one) =>
    one !== answer && inOrderSent(answer, one) < 0 && !earlier.includes(one) &&
    !isAutomatic(one) && !questions.forwardOf(one) && !questions.isRetracted(one)
  );
  const mayOvertake = ({ header }: Message): boolean =>
    header.followUp === "yes" || !questions.names.same(header.from, message.header.from);
  return later.some(mayOvertake) ? later.sort(inOrderSent).slice(-MOST_LATER) : [];
}

/** Those of some messages that an earlier reading lacked, or had otherwise. */
export function unknownTo(before: Questions, now: Questions, messages: Message[]): Message[] {
  return messages.filter((one) => {
    if (isAutomatic(one)) return false;
    const earlier = before.find(messageId(one));
    return earlier === undefined || before.isRetracted(earlier) !== now.isRetracted(one) ||
      JSON.stringify(earlier.header) !== JSON.stringify(one.header);
  });
}
