// Which replies count as answers to a request.
import { forwardedId } from "../mailbox/forwards.ts";
import { messageId } from "../mailbox/id.ts";
import { HUMAN, isForPerson } from "../mailbox/kinds.ts";
import {
  inOrderSent,
  isAutomatic,
  isInterim,
  isPending,
  type Message,
  roleOf,
  saysFollowUp,
} from "../mailbox/message.ts";
import { type Conversations, reach } from "./conversations.ts";
import { type Events, sentAfter } from "./events.ts";

/**
 * The holder's replies to a request, oldest first. An acknowledgement or an interim reply answers
 * nothing.
 */
export function holdersReplies(request: Message, mail: Conversations): Message[] {
  const originals = mail.withOriginals(request);
  const isFromHolder = ({ header: { from, onBehalfOf = from } }: Message): boolean =>
    originals.some(({ mailbox }) => mail.names.same(onBehalfOf, mailbox));
  // coord's answers reply to the request itself. Another program's may reply to a follow-up.
  const answerable = reach(originals, (one) => mail.repliesTo(one).filter(saysFollowUp));
  // A subject is weak evidence, so it counts only once somebody has archived the request.
  const guesses = isPending(request) ? [] : originals.flatMap((one) => mail.guessedRepliesTo(one));
  return answerable.flatMap((one) => mail.repliesTo(one)).concat(guesses)
    .filter((one) =>
      isFromHolder(one) && !isAutomatic(one) && !saysFollowUp(one) && !isInterim(one) &&
      !forwardedId(one)
    )
    .sort(inOrderSent);
}

/** The holder's replies that were neither retracted nor set aside by a reopening, oldest first. */
export function answersTo(request: Message, mail: Conversations, log: Events): Message[] {
  // Otherwise an agent could end a question to the person by answering in their name.
  const needsConfirming = isForPerson(request) && isPending(request);
  // Requests with the same file name share an id. Each earlier one is taken to have had one answer,
  // and the latest gets the rest.
  const replies = holdersReplies(request, mail).slice(mail.countEarlierNamesakes(request))
    .filter((one) => !needsConfirming || log.confirmationOf(one));
  if (replies.length === 0) return replies;
  const isLatest = !mail.hasLaterNamesake(request);
  const reopening = isLatest ? log.reopeningOf(request) : undefined;
  return (reopening ? sentAfter(reopening, replies) : replies)
    .filter((one) => !log.isRetracted(one)).slice(0, isLatest ? Infinity : 1);
}

/**
 * The last of some answers. To a question for the person, a confirmed answer outranks any other.
 */
export function latestAnswer(
  answers: Message[],
  isToPerson: boolean,
  log: Events,
): Message | undefined {
  const confirmed = isToPerson ? answers.findLast((one) => log.confirmationOf(one)) : undefined;
  return confirmed ?? answers.at(-1);
}

/** The later answer that counts in an answer's place. The question need not have been read. */
export function replacementOf(
  answer: Message,
  mail: Conversations,
  log: Events,
): Message | undefined {
  const { from } = answer.header;
  const counts = (one: Message): boolean =>
    roleOf(one) === "answer" && !isAutomatic(one) && !log.isRetracted(one) &&
    mail.names.same(one.header.from, from);
  const siblings = mail.siblingsOf(answer);
  if (siblings.length < 2 || !counts(answer)) return undefined;
  const answers = siblings.filter(counts).sort(inOrderSent);
  const last = latestAnswer(answers, mail.names.same(from, HUMAN), log);
  return last && messageId(last) !== messageId(answer) && inOrderSent(answer, last) < 0
    ? last
    : undefined;
}
