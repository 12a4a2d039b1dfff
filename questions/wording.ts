// Describes a message's status in words. These hold only ids and times, and no text that a sender
// chose.
import { shortAge, shortDuration } from "../core/duration.ts";
import { localTime } from "../core/time.ts";
import { counted, shortened, someOf } from "../core/words.ts";
import { messageId } from "../mailbox/id.ts";
import { mailboxTitle } from "../mailbox/kinds.ts";
import { deadlineOf, isOrder, isPending, type Message, sourceText } from "../mailbox/message.ts";
import { needsGuess } from "./guess.ts";
import { hasEnded, isOwedMessage, type Landing, type MailStatus } from "./status.ts";
import { isOpen, type Thread } from "./thread.ts";

/**
 * A state or an event as a person reads it. In JSON, an order is "claimed" and a verdict "taken".
 */
export function stateWord(state: string): string {
  return { claimed: "taken", taken: "followed" }[state] ?? state;
}

/** The id of a thread's answer, marked if only the subject ties it to the request. */
export function answerText(answer: Message): string {
  return `${messageId(answer)}${needsGuess(answer) ? " (a guess)" : ""}`;
}

/** Words that complete "It was…", for a request that has ended. */
export function endingText({ state, thread, copy }: MailStatus): string {
  if (copy) return `forwarded as ${messageId(copy)}`;
  if (state === "answered" && thread?.answer) return `answered by ${answerText(thread.answer)}`;
  if (state === "rejected") return "rejected by a person, and never sent";
  if (state === "closed") return "closed without an answer";
  return state === "unknown" ? "archived, and no answer can be traced" : state ?? "archived";
}

/** Like `endingText`, with the new addressee's name, for whoever tried to act on the request. */
export function howItEnded(status: MailStatus): string {
  const { copy, retracted } = status;
  if (copy) return `forwarded to ${mailboxTitle(copy.mailbox)} as ${messageId(copy)}`;
  return retracted ? "retracted" : endingText(status);
}

/**
 * What a heading should add to a message's role; undefined when it simply waits, or asks for
 * nothing.
 */
export function statusNote(status: MailStatus): string | undefined {
  if (status.retracted) return "retracted";
  if (status.replacedBy) return `replaced by the later answer ${messageId(status.replacedBy)}`;
  if (hasEnded(status)) return endingText(status);
  const { snoozedUntil, approval, returnedAt, questionBack, interimReply } = status.thread ?? {};
  if (snoozedUntil !== undefined) return `snoozed until ${localTime(snoozedUntil)}`;
  return [
    approval && `approved${approval.machine ? " on another machine" : ""}`,
    !approval && returnedAt !== undefined && "back from a snooze",
    interimReply && `kept open by the reply ${messageId(interimReply)}`,
    questionBack && `waiting for the asker to answer ${messageId(questionBack)}`,
  ].filter(Boolean).join(", ") || undefined;
}

/** A clause that tells an asker that the thread waits on them. Empty if it does not. */
export function askedBackClause({ thread }: MailStatus): string {
  return thread?.questionBack ? `, and needs your answer to ${messageId(thread.questionBack)}` : "";
}

/** The answers that a thread's latest answer has replaced. */
export function earlierAnswers(thread: Thread | undefined): Message[] {
  return thread?.answers.filter((one) => one !== thread.answer) ?? [];
}

/** What the reader of an answer must know of the messages before and after it. */
export function answerNotes({ thread }: MailStatus, later: MailStatus[]): string[] {
  if (thread?.answer === undefined) return [];
  const id = messageId(thread.answer);
  const earlier = earlierAnswers(thread);
  const notes = [
    earlier.length > 0 &&
    `${id} is the answer that counts, in the place of ${counted(earlier.length, "earlier one")}: ${
      someOf(earlier.map(messageId), 5)
    }.`,
    later.length > 0 && `The thread has gone on since ${id}. Its last messages follow that answer.`,
  ];
  return notes.filter((note) => note !== false);
}

/** A clause on the earlier answers, to follow the latest answer's id in a list. */
export function earlierClause({ thread }: MailStatus): string {
  const { length } = earlierAnswers(thread);
  return length > 0 ? ` (after ${length} earlier)` : "";
}

/** `due 2026-12-01 09:00 UTC`, for an open request, or for a follow-up that sets its deadline. */
export function dueNote({ message, state, thread }: MailStatus): string | undefined {
  if (thread?.due !== undefined) {
    return isOpen(thread)
      ? `${thread.isLate ? "late since" : "due"} ${localTime(thread.due)}`
      : undefined;
  }
  const own = state === "forwarded" ? undefined : deadlineOf(message);
  if (own === undefined) return undefined;
  return own.known
    ? `sets the deadline to ${localTime(own.value)}`
    : "with a deadline that cannot be read";
}

/** `due in 2h` or `3h late`, for a column. */
export function shortDue(due: number, now: number): string {
  return due > now ? `due in ${shortDuration(due - now)}` : `${shortDuration(now - due)} late`;
}

/** A message's role, age and state. */
export function headingOf(status: MailStatus): string {
  const last = isOwedMessage(status) && status.thread?.lastFollowUp;
  return [
    status.role,
    `age ${shortAge(status.message.age)}`,
    statusNote(status),
    dueNote(status),
    last && `reply to its last follow-up, ${messageId(last)}`,
  ].filter(Boolean).join(", ");
}

/**
 * A clause that says how a message ended, for the end of a sentence. Empty if there is nothing to
 * add.
 */
export function endingClause(status: MailStatus): string {
  return hasEnded(status) || status.retracted || status.copy
    ? `: it was ${howItEnded(status)}`
    : "";
}

/** A message's state or folder in one word, for a table. */
export function placeText(status: MailStatus): string {
  const { thread, message, retracted } = status;
  if (retracted) return "retracted";
  if (thread?.state === "snoozed" || thread?.state === "approved") return thread.state;
  if (isOwedMessage(status)) return "owed";
  return isPending(message) && !hasEnded(status) ? "pending" : "archived";
}

/** Such as `2 questions`, `1 order`, or `3 requests` for both kinds. */
export function countedRequests(requests: Message[]): string {
  const orders = requests.filter(isOrder).length;
  return counted(
    requests.length,
    orders === 0 ? "question" : orders === requests.length ? "order" : "request",
  );
}

/** Words that complete "The work…". They hold no branch name, since that is untrusted text. */
export function landingText({ state, isUncommitted }: Landing): string {
  return {
    "no-commit": isUncommitted
      ? "has not landed: its agent left changes uncommitted"
      : "has not landed: nothing was committed for it",
    "on-branch": "has not landed: its commits are on a branch that is not merged",
    "merged": "has landed: its commits are merged",
    "unknown": "may not have landed: git does not show where its commits are",
  }[state];
}

/**
 * The branch, commit, size and tag of some work, as far as they are known. The result is untrusted
 * text.
 */
export function landingDetails({ branch, commit, files, tag }: Landing): string {
  return [
    commit && sourceText({ branch, commit }),
    files !== undefined && counted(files, "file"),
    tag && `first in ${shortened(tag, 60)}`,
  ].filter(Boolean).join(", ");
}

/** A clause on whether the work has landed, to follow a request's state in a list. */
export function landingClause({ landing }: MailStatus): string {
  return landing ? `, ${landing.state === "unknown" ? "landing unknown" : landing.state}` : "";
}
