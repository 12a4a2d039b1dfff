import { counted } from "../../core/words.ts";
import { isQuestion, type Message } from "../../mailbox/message.ts";
import { readAround } from "../../questions/from_history.ts";
import type { Scan } from "../../questions/from_inboxes.ts";
import type { Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { byUrgency, type Urgency, urgencyOf } from "../../questions/urgency.ts";

/** What waits for a repository's agent. */
export interface Work {
  mailbox: string;
  /** Its open questions, and the orders that nobody has taken. */
  requests: Thread[];
  /** The answers that its agent has not closed. */
  answers: Message[];
  /** The earliest deadline among those requests. */
  due?: number;
}

/**
 * The repositories that have work, by the urgency of the requests behind it. An answer is as urgent
 * as its question was. A request that is snoozed, or waits on its asker, comes last.
 */
export function workIn(mail: Scan, threads: Threads): Work[] {
  const all = mail.mailboxes.map(({ name, messages, orders }): Work => {
    const requests = [...messages.filter(isQuestion), ...orders?.pending ?? []].map(
      threads.threadOf,
    );
    return {
      mailbox: name,
      requests,
      answers: messages.filter(threads.isAnswer),
      due: requests.flatMap(({ due }) => due ?? []).sort((a, b) => a - b)[0],
    };
  });
  const answered = readAround(mail.root, all.flatMap(({ answers }) => answers), mail).threads;
  const ranks = all.map((work) => ({
    work,
    rank: [
      ...work.requests.map((thread) => rankOf(thread, mail.now, isStalled(thread))),
      ...work.answers.map((answer) =>
        rankOf(answered.threadsAround(answer)[0] ?? { request: answer }, mail.now)
      ),
    ].sort(byRank).at(0),
  }));
  return ranks.flatMap(({ work, rank }) => rank ? [{ work, rank }] : [])
    .sort((a, b) => byRank(a.rank, b.rank)).map(({ work }) => work);
}

function isStalled({ waitsOn }: Thread): boolean {
  return waitsOn === "nobody" || waitsOn === "asker";
}

interface Rank extends Urgency {
  isStalled: boolean;
}

function rankOf(
  thread: Pick<Thread, "request" | "due">,
  now: number,
  isStalled: boolean = false,
): Rank {
  return { ...urgencyOf(thread, now), isStalled };
}

function byRank(a: Rank, b: Rank): number {
  return Number(a.isStalled) - Number(b.isStalled) || byUrgency(a, b);
}

/** Such as `1 approved, 3 answers`. */
export function workText({ requests, answers }: Work): string {
  const { approved = [], order = [], question = [] } = Object.groupBy(
    requests,
    ({ approval, kind }) => approval ? "approved" : kind,
  );
  return [
    approved.length > 0 && `${approved.length} approved`,
    order.length > 0 && counted(order.length, "order"),
    answers.length > 0 && counted(answers.length, "answer"),
    question.length > 0 && counted(question.length, "question"),
  ].filter(Boolean).join(", ");
}
