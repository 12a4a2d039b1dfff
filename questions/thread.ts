// The record of one thread, and the function that makes it. This is the only code that decides what
// state a request is in. It reads no file.
//
// A request is a question or an order. Its sender is the asker, and the mailbox in which it lies is
// the holder. A request is pending while it lies in the inbox or the order queue, and not in an archive.
import { orNull } from "../core/measured.ts";
import { isForPerson } from "../mailbox/kinds.ts";
import {
  dueTimeOf,
  isOrder,
  isPending,
  isQuestion,
  isRequest,
  type Message,
} from "../mailbox/message.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import { answersTo, latestAnswer } from "./answers.ts";
import type { Conversations } from "./conversations.ts";
import { type Descendants, descendantsOf } from "./descendants.ts";
import { type Events, sentAfter } from "./events.ts";

/** The first four are the states of an open thread. The others have ended. */
export type ThreadState =
  | "waiting"
  | "snoozed"
  | "approved"
  /** An agent has taken the order. */
  | "claimed"
  | "answered"
  /** The order's agent has finished it. */
  | "done"
  /** It was archived without an answer. */
  | "closed"
  /** The asker has taken it back. */
  | "retracted"
  /** Another program has archived it, and no answer can be traced. */
  | "unknown";

export type WaitsOn = "person" | "agent" | "asker" | "nobody";

export interface Thread {
  kind: "question" | "order";
  /** The request where it lies now, after any forward. */
  request: Message;
  /** The request and every message that descends from it, in the order sent. */
  messages: Message[];
  state: ThreadState;
  waitsOn: WaitsOn;
  /** What the asker has added and not retracted, in the order sent. */
  followUps: Message[];
  /** The last follow-up that is still pending. A program must name it in order to end the request. */
  lastFollowUp?: Message;
  /** A question from the holder that the asker has not answered. */
  questionBack?: Message;
  /** The answers that count, in the order sent. An open thread has none. */
  answers: Message[];
  /** The latest of those answers. */
  answer?: Message;
  /** The last deadline that the asker has set, in milliseconds since the epoch. */
  due?: number;
  /** True if the thread is open, and its deadline has passed. */
  isLate?: boolean;
  /** When the snooze ends. Present only while it lasts. */
  snoozedUntil?: number;
  /** When a snooze ran out, or was cut short by a follow-up. */
  returnedAt?: number;
  /** The person's approval, while it is in force. One with a `machine` was given on that other machine. */
  approval?: LogEntry;
  /** An approval that a snooze has suspended. It is in force again when the snooze ends. */
  suspendedApproval?: LogEntry;
  /** True if the person wrote the order, or approved the request on this machine. Only then may an agent carry it out. */
  isAuthorised?: boolean;
}

const OPEN_STATES = new Set(["waiting", "snoozed", "approved", "claimed"]);

export function isOpen({ state }: Pick<Thread, "state">): boolean {
  return OPEN_STATES.has(state);
}

/** An order is a request that is no debt, so only an open question is owed. */
export function isOwed(thread: Thread): boolean {
  return thread.kind === "question" && isOpen(thread);
}

/** Whether the next step in a thread is that somebody looks up an answer. */
export function needsAnswer({ kind, state, waitsOn }: Thread): boolean {
  return kind === "question" && state === "waiting" && waitsOn === "person";
}

/** Whether a request is approved, or will be again when its snooze ends. */
export function hasApproval({ approval, suspendedApproval }: Thread): boolean {
  return (approval ?? suspendedApproval) !== undefined;
}

/** The state of a request that has ended; undefined while it is open. */
function endingOf(request: Message, answers: Message[], log: Events): ThreadState | undefined {
  // A reply does not end an order. Only a move to the archive does.
  if (isOrder(request) && isPending(request)) return undefined;
  const logged = log.endingOf(request);
  if (logged === "retracted") return logged;
  if (isOrder(request)) {
    return logged ?? (log.isWhole || log.doneEntryOf(request) ? "done" : "unknown");
  }
  // An answer is delivered before its question is archived, so a pending question can be answered.
  // But only the log shows whether a reopening has set that answer aside.
  if (answers.length > 0 && (log.isReadable || !isPending(request))) return "answered";
  return isPending(request) ? undefined : logged ?? "unknown";
}

/** An approval covers the messages that the person was shown, so a later follow-up ends it. */
function approvalOf(request: Message, followUps: Message[], log: Events): LogEntry | undefined {
  const covering = log.approvalsOf(request).filter((entry) =>
    sentAfter(entry, followUps).length === 0
  );
  return covering.findLast(({ machine }) => !machine) ?? covering.at(-1);
}

/** When a request's snooze ends, or has ended. A later follow-up ends it early. */
function snoozeEndOf(request: Message, followUps: Message[], log: Events): number | undefined {
  const snooze = log.snoozeOf(request, followUps);
  if (snooze === undefined) return undefined;
  const news = snooze.later.find(isPending);
  return news ? Math.min(snooze.until, log.now - (orNull(news.age) ?? 0)) : snooze.until;
}

/** A question that the holder has sent to the asker within the thread, and that is still open. */
function questionBackIn(
  { messages, followUps }: Descendants,
  request: Message,
  mail: Conversations,
  log: Events,
): Message | undefined {
  return messages.findLast((one) =>
    one !== request && isQuestion(one) && isPending(one) && !mail.copyOf(one) &&
    !followUps.includes(one) && !endingOf(one, answersTo(one, mail, log), log)
  );
}

/** The record of a request. The caller has followed its forwards, and passes the latest copy. */
export function threadOf(request: Message, mail: Conversations, log: Events): Thread {
  const replies = answersTo(request, mail, log);
  const ending = endingOf(request, replies, log);
  const answers = ending === "answered" || ending === "done" ? replies : [];
  const descendants = descendantsOf(request, answers, mail);
  const followUps = descendants.followUps.filter((one) =>
    !mail.forwardOf(one) && !log.isRetracted(one)
  );
  const due = [request, ...followUps.filter((one) => !isRequest(one))].map(dueTimeOf)
    .findLast((time) => time !== undefined);
  const common = {
    kind: isOrder(request) ? "order" as const : "question" as const,
    request,
    messages: descendants.messages,
    followUps,
    lastFollowUp: followUps.findLast(isPending),
    answers,
    answer: latestAnswer(answers, isForPerson(request), log),
    due,
  };
  if (ending) return { ...common, state: ending, waitsOn: "nobody" };

  const open = {
    ...common,
    isLate: due !== undefined && due <= log.now,
    questionBack: questionBackIn(descendants, request, mail, log),
  };
  const approval = approvalOf(request, followUps, log);
  const snoozeEnd = snoozeEndOf(request, followUps, log);
  if (snoozeEnd !== undefined && snoozeEnd > log.now) {
    const snooze = { snoozedUntil: snoozeEnd, suspendedApproval: approval };
    return { ...open, ...snooze, state: "snoozed", waitsOn: "nobody" };
  }

  // A follow-up by an agent ends the authority of the person's order, as it ends an approval.
  const isPersonsOrder = isOrder(request) &&
    [request, ...followUps].every((one) => log.isByPerson(one));
  // Any agent can write another machine's log, so an approval from there authorises nothing.
  const isAuthorised = isPersonsOrder || (approval !== undefined && !approval.machine);
  return {
    ...open,
    state: request.folder === "orders/claimed" ? "claimed" : approval ? "approved" : "waiting",
    waitsOn: open.questionBack ? "asker" : isAuthorised ? "agent" : "person",
    returnedAt: snoozeEnd,
    approval,
    isAuthorised,
  };
}

/** What `threadOf` gives for a pending question with no deadline, to which nothing has happened. */
export function untouchedThread(request: Message): Thread {
  return {
    kind: "question",
    request,
    messages: [request],
    state: "waiting",
    waitsOn: "person",
    followUps: [],
    answers: [],
  };
}
