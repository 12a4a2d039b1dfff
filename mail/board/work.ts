// What waits for each repository's agent, and which repository to open first.

import { counted, someOf } from "../../core/words.ts";
import { HUMAN, HUMAN_ADDRESS } from "../../mailbox/kinds.ts";
import { inOrderSent, isQuestion, type Message } from "../../mailbox/message.ts";
import { messagesIn } from "../../mailbox/scan.ts";
import { readAround } from "../../questions/from_history.ts";
import type { Scan } from "../../questions/from_inboxes.ts";
import { isOpen, type Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { byUrgency, type Urgency, urgencyOf } from "../../questions/urgency.ts";

/** What waits for a repository's agent. */
export interface Work {
  mailbox: string;
  /** Its open questions, and the orders that nobody has taken. */
  requests: Thread[];
  /** The orders that its agent has taken. */
  taken: Thread[];
  /** The answers that its agent has not closed. */
  answers: Message[];
  /** The work that it has called done, and that has not landed. */
  unlanded: Thread[];
  /** The mailboxes that it waits for, which may include the person's. */
  waitsFor: string[];
  /** The earliest deadline among its requests. */
  due?: number;
}

/**
 * The mailboxes that block one repository. A mailbox does so if the repository has asked it
 * something since the repository's oldest approved or claimed request arrived, or if work that the
 * repository asked of it has not landed.
 */
function blockersOf(own: Thread[], asked: Thread[] = []): string[] {
  const [oldest] = own.filter(({ isAuthorised, state }) => isAuthorised || state === "claimed")
    .map(({ request }) => request).sort(inOrderSent);
  const blocking = asked.filter((thread) =>
    !isOpen(thread) ||
    (oldest && thread.waitsOn !== "asker" && inOrderSent(oldest, thread.request) < 0)
  );
  return [...new Set(blocking.map(({ request }) => request.mailbox))];
}

function workOfEach(mail: Scan, threads: Threads, unlanded: Thread[]): Work[] {
  const questions = messagesIn(mail).filter(isQuestion).map(threads.threadOf);
  const askerOf = ({ request }: Thread): string | undefined =>
    threads.names.find(request.header.from);
  const askedBy = Map.groupBy([...questions, ...unlanded], askerOf);
  return mail.mailboxes.map(({ name, messages, orders }): Work => {
    const requests = [...messages.filter(isQuestion), ...orders?.pending ?? []].map(
      threads.threadOf,
    );
    const taken = (orders?.claimed ?? []).map(({ order }) => threads.threadOf(order));
    return {
      mailbox: name,
      requests,
      taken,
      answers: messages.filter(threads.isAnswer),
      unlanded: unlanded.filter(({ request }) => request.mailbox === name),
      waitsFor: blockersOf([...requests, ...taken], askedBy.get(name)).filter((one) =>
        one !== name
      ),
      due: requests.flatMap(({ due }) => due ?? []).sort((a, b) => a - b)[0],
    };
  });
}

interface Rank extends Urgency {
  isStalled: boolean;
}

function byRank(a: Rank, b: Rank): number {
  return Number(a.isStalled) - Number(b.isStalled) || byUrgency(a, b);
}

/**
 * An answer is as urgent as its question was. A request that is snoozed, or waits on its asker,
 * comes last.
 */
function inOrderOfOwnUrgency(mail: Scan, all: Work[]): Work[] {
  const answered = readAround(mail.root, all.flatMap(({ answers }) => answers), mail).threads;
  const rankOf = (thread: Pick<Thread, "request" | "due">, isStalled: boolean = false): Rank => (
    { ...urgencyOf(thread, mail.now), isStalled }
  );
  const ranked = all.flatMap((work) => {
    // An agent is already working on a taken order, so that order is no reason to open the
    // repository. It counts only if the repository is blocked, to pass its urgency on to the
    // blocker.
    const open = [...work.requests, ...work.waitsFor.length > 0 ? work.taken : []];
    const [rank] = [
      ...open.map((thread) => rankOf(thread, ["nobody", "asker"].includes(thread.waitsOn))),
      ...work.unlanded.map((thread) => rankOf(thread)),
      ...work.answers.map((answer) =>
        rankOf(answered.threadsAround(answer)[0] ?? { request: answer })
      ),
    ].sort(byRank);
    return rank ? [{ work, rank }] : [];
  });
  return ranked.sort((a, b) => byRank(a.rank, b.rank)).map(({ work }) => work);
}

/**
 * Puts each repository's blockers just before it, along the whole chain. A chain in which nobody
 * can go on comes last.
 */
function withBlockersFirst(sorted: Work[]): Work[] {
  const byName = new Map(sorted.map((work) => [work.mailbox, work]));
  const met = new Set<Work>();
  const ordered: Work[] = [];
  const stuck: Work[] = [];
  const add = (work: Work): void => {
    if (met.has(work)) return;
    met.add(work);
    const blockers = work.waitsFor.flatMap((name) => byName.get(name) ?? []);
    blockers.sort((a, b) => sorted.indexOf(a) - sorted.indexOf(b)).forEach(add);
    const canGoOn = work.waitsFor.length === 0 || blockers.some((one) => ordered.includes(one));
    (canGoOn ? ordered : stuck).push(work);
  };
  sorted.forEach(add);
  return [...ordered, ...stuck];
}

/** The repositories that have work, in the order in which to open them. */
export function workIn(mail: Scan, threads: Threads, unlanded: Thread[] = []): Work[] {
  return withBlockersFirst(inOrderOfOwnUrgency(mail, workOfEach(mail, threads, unlanded)));
}

/** A `Work` that holds only one piece of unlanded work. */
export function onlyUnlanded(thread: Thread): Work {
  const { mailbox } = thread.request;
  return { mailbox, requests: [], taken: [], answers: [], unlanded: [thread], waitsFor: [] };
}

/** `waits for api, you`; undefined if it waits for nobody. */
export function waitsText(waitsFor: string[]): string | undefined {
  const names = waitsFor.map((name) => name === HUMAN || name === HUMAN_ADDRESS ? "you" : name);
  return names.length > 0 ? `waits for ${someOf(names, 3)}` : undefined;
}

/** Such as `1 approved, 3 answers`. */
export function workText({ requests, taken, answers, unlanded, waitsFor }: Work): string {
  const { approved = [], order = [], question = [] } = Object.groupBy(
    requests,
    ({ approval, kind }) => approval ? "approved" : kind,
  );
  return [
    unlanded.length > 0 && `${unlanded.length} not landed`,
    approved.length > 0 && `${approved.length} approved`,
    order.length > 0 && counted(order.length, "order"),
    taken.length > 0 && `${taken.length} taken`,
    answers.length > 0 && counted(answers.length, "answer"),
    question.length > 0 && counted(question.length, "question"),
    waitsText(waitsFor),
  ].filter(Boolean).join(", ");
}
