// The record of one thread, and the function that makes it. This is the only code that decides what
// state a request is in. It reads no file.
//
// A request is a question or an order. Its sender is the asker, and the mailbox in which it lies is
// the holder. A message is pending while it lies in an inbox or an order queue, and not in an
// archive. A follow-up is anything that the asker adds to the thread. A question back is a question
// that the holder sends to the asker without ending the request.
import { orNull } from "../core/measured.ts";
import type { WrittenAt } from "../mailbox/front_matter.ts";
import { isForPerson } from "../mailbox/kinds.ts";
import {
  dueTimeOf,
  isInterim,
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
  /**
   * It is neither snoozed, approved nor claimed. An order that the person wrote starts here too.
   */
  | "waiting"
  /** The person has snoozed it until a certain time. */
  | "snoozed"
  /** The person has said yes to it. */
  | "approved"
  /**
   * An agent has taken the order. It can do so without an approval, but is then told to ask first.
   */
  | "claimed"
  /** The question has an answer that counts. */
  | "answered"
  /** The order's agent has finished it. */
  | "done"
  /** It was archived without an answer. */
  | "closed"
  /** The asker has taken it back. */
  | "retracted"
  /** Another program has archived it, and no answer can be traced. */
  | "unknown";

/**
 * Who must act next. An ended or snoozed thread waits on nobody. Otherwise the first of these
 * applies: the asker, if a question back is open; the holder's agent, if the request is authorised;
 * the person.
 */
export type WaitsOn = "person" | "agent" | "asker" | "nobody";

/** A request, the messages that descend from it, and its state. */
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
  /**
   * The last follow-up that is still pending. A script or an agent must reply to this id, and not
   * to the request's, which shows that it has seen the follow-up.
   */
  lastFollowUp?: Message;
  /** A question from the holder that the asker has not answered. */
  questionBack?: Message;
  /**
   * The holder's last reply with `--keep-open` that is no question. Absent once the thread has
   * ended.
   */
  interimReply?: Message;
  /** The answers that count, in the order sent. An open thread has none. */
  answers: Message[];
  /** The latest of those answers. */
  answer?: Message;
  /**
   * The last deadline in the request or in a follow-up that is not itself a question, in
   * milliseconds since the epoch.
   */
  due?: number;
  /** True if the thread is open, and its deadline has passed. */
  isLate?: boolean;
  /** When the snooze ends. Present only while it lasts. */
  snoozedUntil?: number;
  /** When the thread came back from a snooze that ran out, or that a follow-up cut short. */
  returnedAt?: number;
  /**
   * The person's approval, while it is in force. One with a `machine` was given on that other
   * machine.
   */
  approval?: LogEntry;
  /**
   * An approval that a snooze has suspended. It is in force again when the snooze ends or is
   * cleared.
   */
  suspendedApproval?: LogEntry;
  /**
   * True if an agent may carry the request out: the person has approved it on this machine, or
   * wrote the order and all its follow-ups. Absent while the thread is snoozed.
   */
  isAuthorised?: boolean;
  /** The worktree whose agent has taken the request, while the thread is open. */
  owner?: string;
  /**
   * Present if the person wrote the request as an order, or approved it. It outlasts the thread's
   * end.
   */
  work?: WorkRecord;
}

/** What is on record of a piece of work. What has become of its commits is for git to say. */
export interface WorkRecord {
  /** When the person first asked for it, in milliseconds since the epoch. */
  since: number;
  /**
   * The hashes of the repository's latest commits when the work was approved or claimed, separated
   * by spaces. Those and their ancestors are not part of the work. Empty if none were recorded, as
   * when the checkout is on another machine.
   */
  started: string;
  /** Where its agent says that it was finished. Absent until the thread is answered or done. */
  ended?: WrittenAt & { at: number };
  /**
   * Whether the person has accepted the work although it has not landed, so that triage no longer
   * lists it.
   */
  isAccepted: boolean;
}

const OPEN_STATES = new Set(["waiting", "snoozed", "approved", "claimed"]);

export function isOpen({ state }: Pick<Thread, "state">): boolean {
  return OPEN_STATES.has(state);
}

/** Whether the holder owes a reply. An order needs none, so only an open question is owed. */
export function isOwed(thread: Thread): boolean {
  return thread.kind === "question" && isOpen(thread);
}

/**
 * Whether this is a question that waits for the person to answer it, or to have an answer drafted.
 */
export function needsAnswer({ kind, state, waitsOn }: Thread): boolean {
  return kind === "question" && state === "waiting" && waitsOn === "person";
}

/** Whether a request is approved, or will be again when its snooze ends. */
export function hasApproval({ approval, suspendedApproval }: Thread): boolean {
  return (approval ?? suspendedApproval) !== undefined;
}

/** The state of a request that has ended; undefined while it is open. */
function finalStateOf(request: Message, answers: Message[], log: Events): ThreadState | undefined {
  // A reply does not end an order. Only a move to the archive does.
  if (isOrder(request) && isPending(request)) return undefined;
  const logged = log.endingOf(request);
  if (logged === "retracted") return logged;
  if (isOrder(request)) {
    return logged ?? (log.isWhole || log.doneEntryOf(request) ? "done" : "unknown");
  }
  // An answer is delivered before its question is archived, so after a crash a question can be
  // "answered" and still pending. It can also be pending because it was reopened, which only the
  // log shows. So without the log, a pending question counts as open.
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

/**
 * When a request's snooze ends, or has ended. A later follow-up ends it early, unless that is
 * retracted.
 */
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
    !followUps.includes(one) && !finalStateOf(one, answersTo(one, mail, log), log)
  );
}

function workOf(
  request: Message,
  ending: ThreadState | undefined,
  answers: Message[],
  log: Events,
): WorkRecord | undefined {
  const [first] = log.assignmentsOf(request);
  if (first === undefined) return undefined;
  const done = ending === "done" ? log.doneEntryOf(request) : undefined;
  // The last answer that names a commit is used, since a later one from the person names none.
  const answer = answers.findLast(({ header }) => header.commit);
  return {
    since: Date.parse(first.at),
    started: [first, ...log.claimsOf(request).slice(0, 1)].flatMap(({ started }) => started ?? [])
      .join(" "),
    ended: done?.commit
      ? { ...done, at: Date.parse(done.at) }
      : answer && { ...answer.header, at: log.now - (orNull(answer.age) ?? 0) },
    isAccepted: log.standing(request, "accepted", "unaccepted") !== undefined,
  };
}

/** The record of a request. The caller has followed its forwards, and passes the latest copy. */
export function threadOf(request: Message, mail: Conversations, log: Events): Thread {
  const replies = answersTo(request, mail, log);
  const ending = finalStateOf(request, replies, log);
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
    work: workOf(request, ending, answers, log),
  };
  if (ending) return { ...common, state: ending, waitsOn: "nobody" };

  const open = {
    ...common,
    isLate: due !== undefined && due <= log.now,
    // An order that was moved back to the queue by hand has no owner.
    owner: request.folder === "orders"
      ? undefined
      : log.standing(request, "claimed", "returned")?.worktree,
    questionBack: questionBackIn(descendants, request, mail, log),
    interimReply: descendants.messages.findLast((one) =>
      isInterim(one) && !isQuestion(one) && !followUps.includes(one) && !log.isRetracted(one)
    ),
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
