// Lists that ask for action are in order of urgency. Threads and searches use `inOrderSent`.
import { atLeast, largestFirst, type Measured, unknown } from "../core/measured.ts";
import { DAY } from "../core/time.ts";
import { isForPerson } from "../mailbox/kinds.ts";
import {
  inOrderSent,
  isPending,
  isQuestion,
  isRequest,
  type Kind,
  kindOf,
  type Message,
} from "../mailbox/message.ts";
import type { Policy } from "../workspace/settings/policy.ts";
import type { Thread } from "./thread.ts";
import type { Threads } from "./threads.ts";

const KINDS_IN_ORDER: Kind[] = ["debt", "answer", "acknowledgement", "notice"];

/** A request's deadline, if that is within a day or past. A later deadline gives it no priority. */
export function pressingDeadline({ due }: Pick<Thread, "due">, now: number): number | undefined {
  return due !== undefined && due <= now + DAY ? due : undefined;
}

/** What a request's place in the order depends on. */
export interface Urgency {
  request: Message;
  /** Its pressing deadline, or else a number that is later than any. */
  deadline: number;
}

export function urgencyOf(thread: Pick<Thread, "request" | "due">, now: number): Urgency {
  return { request: thread.request, deadline: pressingDeadline(thread, now) ?? Number.MAX_VALUE };
}

/**
 * Questions for the person; then requests that are due, the soonest first; then the longest wait.
 */
export function byUrgency(a: Urgency, b: Urgency): number {
  return Number(isForPerson(b.request)) - Number(isForPerson(a.request)) ||
    a.deadline - b.deadline || inOrderSent(a.request, b.request);
}

/** `byUrgency`, as a comparison of any two messages. */
export function inOrderOfUrgency(threads: Threads): (a: Message, b: Message) => number {
  const known = new Map<Message, Urgency>();
  const of = (message: Message): Urgency =>
    known.getOrInsertComputed(
      message,
      () =>
        urgencyOf(
          isRequest(message) ? threads.threadOf(message) : { request: message },
          threads.now,
        ),
    );
  return (a, b) => byUrgency(of(a), of(b));
}

export function isOverdue({ age }: Pick<Message, "age">, { overdueAfter }: Policy): boolean {
  return atLeast(age, overdueAfter);
}

export function longestWait(messages: Message[]): Measured<number> {
  return messages.map(({ age }) => age).sort(largestFirst)[0] ?? unknown("nothing waits");
}

/**
 * An inbox's questions by urgency, each with its follow-ups; then the rest by kind, the oldest
 * first. A pending follow-up that lies in another inbox, as after an interrupted forward, is added.
 */
export function inReadingOrder(messages: Message[], threads: Threads): Message[] {
  const rank = (message: Message): number => KINDS_IN_ORDER.indexOf(kindOf(message));
  const asked = messages.filter(isQuestion).sort(inOrderOfUrgency(threads))
    .flatMap((
      one,
    ) => [
      one,
      ...threads.threadOf(one).followUps.filter((added) => isPending(added) && !isRequest(added)),
    ]);
  return [...new Set([...asked, ...messages.toSorted((a, b) => rank(a) - rank(b))])];
}
