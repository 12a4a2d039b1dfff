import { atLeast, largestFirst, type Measured, unknown } from "../core/measured.ts";
import { inOrderSent, isDebt, type Kind, kindOf, type Message } from "../mailbox/message.ts";
import type { Policy } from "../settings/policy.ts";
import type { Questions } from "./status.ts";

// Lists that ask for action are in order of urgency. Threads and searches use `inOrderSent`.

const KINDS_IN_ORDER: Kind[] = ["debt", "answer", "acknowledgement", "notice"];

/** The longest wait first. */
export function inOrderOfUrgency(a: Message, b: Message): number {
  return inOrderSent(a, b);
}

export function isOverdue({ age }: Pick<Message, "age">, { overdueAfter }: Policy): boolean {
  return atLeast(age, overdueAfter);
}

export function longestWait(messages: Message[]): Measured<number> {
  return messages.map(({ age }) => age).sort(largestFirst)[0] ?? unknown("nothing waits");
}

/** Questions by urgency, each with its follow-ups; then the rest by kind, the oldest first. */
export function inReadingOrder(messages: Message[], questions: Questions): Message[] {
  const given = new Set(messages);
  const rank = (message: Message): number => KINDS_IN_ORDER.indexOf(kindOf(message));
  const asked = messages.filter(isDebt).sort(inOrderOfUrgency)
    .flatMap((one) => [one, ...questions.followUpsOf(one).filter((added) => given.has(added))]);
  return [...new Set([...asked, ...messages.toSorted((a, b) => rank(a) - rank(b))])];
}
