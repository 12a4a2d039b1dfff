import { failure, failureAfter, usageError } from "../../core/errors.ts";
import { shortened } from "../../core/words.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, isBroadcast } from "../../mailbox/kinds.ts";
import {
  type Address,
  isDebt,
  isOrder,
  isPending,
  isQuestion,
  isRequest,
  type Message,
} from "../../mailbox/message.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { circumstancesOf, readAround, type Reading } from "../../questions/from_history.ts";
import { hasEnded, isOwedMessage, type MailStatus } from "../../questions/status.ts";
import { hasApproval, isOpen, type Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { endedError, type LockedMail, lockThreads } from "../handle/lock_threads.ts";
import { workEndedAt, worktreeOf } from "../landing/written_at.ts";
import type { Actor } from "../who/actor.ts";
import {
  askAboutThreads,
  type Attended,
  canAsk,
  coveredBy,
  type Decision,
} from "../who/consent.ts";
import { refuseHeldFollowUp, refuseUnseen, type Unseen, unseenIn } from "../who/follow_ups.ts";
import { identifySender } from "../who/identify.ts";
import { requireOwnWork } from "../who/owner.ts";
import { notACopy, resolveMessage } from "../who/resolve.ts";
import { archiveReplied, archivesOriginal, deliverReply, type Replied } from "./deliver_reply.ts";
import { hold, mustHold, threadNotes } from "./hold.ts";
import { type Body, type Letter, textOfBody } from "./letter.ts";
import { postNotice } from "./notice.ts";
import { type ReplyContent, replyLetter } from "./reply_letter.ts";
import { type Route, routeOf } from "./route.ts";

export interface ReplyRequest extends Omit<ReplyContent, "body"> {
  /** The message to reply to. */
  reference: string;
  body: Body;
  /** Make the sender's mailbox if there is none. */
  create?: boolean;
  /** Leave it for a person to release. */
  draft?: boolean;
}

/** A reply, with the messages that it is about. */
interface Plan {
  named: Message;
  route: Route;
  letter: Letter;
}

/** The thread that a reply would answer and end, if there is one. */
function threadEndedBy(threads: Threads, { route, letter }: Plan): Thread | undefined {
  return isQuestion(route.original) && archivesOriginal(route.original, letter)
    ? threads.threadOf(route.original)
    : undefined;
}

function unseenBy(threads: Threads, plan: Plan): Unseen[] {
  const thread = threadEndedBy(threads, plan);
  return unseenIn(threads, thread ? [thread] : [], [plan.named]);
}

/**
 * Refuses a later answer to an old question if the asker has asked again since, because it would
 * ignore the new question.
 */
function refuseIfAskedAgain(threads: Threads, thread: Thread): void {
  const again = !isOpen(thread) &&
    thread.messages.findLast((one) =>
      one !== thread.request && one.header.followUp === "yes" &&
      threads.names.same(one.header.from, thread.request.header.from) &&
      isOwedMessage(threads.statusOf(one))
    );
  if (!again) return;
  throw failure(
    `nothing was sent, since ${messageId(thread.request)} has been asked anew`,
    `read "coord thread ${messageId(again)}", and reply to that id`,
  );
}

function isUndecided(route: Route, { replyExpected, due }: ReplyRequest): boolean {
  return route.kind === "after the end" && replyExpected === undefined && due === undefined;
}

/** Refuses what cannot be sent, and what only a person who is shown the thread could send. */
function refuseIfNeeded(
  workspace: Attended,
  actor: Actor,
  { threads }: Reading,
  plan: Plan,
  request: ReplyRequest,
): void {
  const { route, named } = plan;
  const toEnd = threadEndedBy(threads, plan);
  if (toEnd) refuseIfAskedAgain(threads, toEnd);
  if (toEnd) requireOwnWork(workspace, actor, toEnd);
  if (canAsk(workspace)) return;
  refuseUnseen(workspace, threads, unseenBy(threads, plan));
  if (route.kind !== "after the end" || !isUndecided(route, request)) return;
  const { request: ended } = route.thread;
  throw usageError(
    `nothing was sent, since ${messageId(ended)} has ended${endingClause(threads.statusOf(ended))}`,
    `thanks need no message${
      isPending(named) && named.mailbox === route.from
        ? `, only "coord done ${messageId(named)}"`
        : `, only "coord done" on the answer`
    }`,
    { name: "meaning" },
  );
}

/** A choice is sent as its option's text. A reply that says nothing is refused. */
function bodyToSend({ route, letter }: Plan, typed: string, { subject }: ReplyRequest): string {
  const option = route.original.header.options?.[(letter.choice ?? 0) - 1];
  const body = option === undefined ? typed : `${option}\n\n${typed}`.trimEnd();
  if (body.trim() !== "" || subject || letter.due !== undefined) return body;
  const instead = letter.followUp
    ? "send none"
    : `close it with "coord done ${messageId(route.original)}"`;
  throw usageError("the reply is empty", instead, { name: "body" });
}

/** The letter as the person has agreed to it, if they need to be asked. */
async function agreedLetter(
  workspace: Attended,
  mail: LockedMail,
  plan: Plan,
  request: ReplyRequest,
): Promise<Letter> {
  const { route, letter } = plan;
  const undecided = isUndecided(route, request);
  if (!undecided && !letter.inPerson && unseenBy(mail.threads, plan).length === 0) return letter;
  const shown = recordOfShown(workspace.root, coveredBy(mail.threads, route.original));
  const decisions: Extract<Decision, { letter: Letter }>[] = undecided
    ? [{ act: "ask again", letter: { ...letter, replyExpected: true } }, {
      act: "send notice",
      letter,
    }]
    : [{ act: "send", letter }];
  return { ...(await askAboutThreads(workspace, mail, [route.original], decisions)).letter, shown };
}

/**
 * Tells a repository what the person has answered on its behalf. The notice holds the person's
 * words, and none of the asker's.
 */
function tellSpokenFor(workspace: Workspace, letter: Letter, reply: Address, typed: string): void {
  const { from, inReplyTo, choice } = letter;
  const body = [
    `The person has replied to ${inReplyTo} in this mailbox's name, as ${messageId(reply)}.`,
    choice !== undefined && `They chose option ${choice}.`,
    typed.trim() !== "" && `They wrote:\n\n${shortened(typed, 4000)}`,
  ].filter(Boolean).join("\n");
  try {
    postNotice(workspace, from, { subject: "Auto: the person has answered for you", body });
  } catch (error) {
    workspace.warn(failureAfter(`the reply was delivered as ${messageId(reply)}`, error));
  }
}

/**
 * Tells the writer what they may not have expected: that an approval has ended, or the question
 * had.
 */
function warnOfEffects({ warn }: Workspace, { named, route }: Plan, status: MailStatus): void {
  const id = messageId(status.message);
  const remedy = `"coord thread ${id}" shows how it stands`;
  if (route.kind === "follow-up") {
    if (!hasApproval(route.thread)) return;
    warn({
      problem: `this follow-up has ended the approval of ${messageId(route.thread.request)}`,
      remedy: "the work stops until the person has read it, and approves again",
    });
  } else if (route.kind === "answer" && hasEnded(status) && !isOrder(status.message)) {
    const when = isPending(named) && isRequest(named) ? "meanwhile by another command" : "already";
    warn({
      problem: `${id} was handled ${when}, and the reply was sent all the same${
        endingClause(status)
      }`,
      remedy,
    });
  } else if (route.onBehalfOf) {
    warn({
      problem:
        `the question had been forwarded to ${route.onBehalfOf} as ${id}, and is now answered there`,
      remedy,
    });
  }
}

/**
 * Replies to a message. `routeOf` says whether that answers it, or follows up the actor's own
 * request.
 */
export async function reply(
  workspace: Attended,
  actor: Actor,
  request: ReplyRequest,
): Promise<Replied> {
  const named = notACopy(readable(resolveMessage(workspace, request.reference, actor)));
  const acting = identifySender(workspace, actor, isBroadcast(named) ? undefined : named.mailbox);
  const planIn = (mail: Reading): Plan => {
    const route = routeOf(workspace, mail, { acting, named }, request);
    const plan = { named, route, letter: replyLetter(route, { ...request, body: "" }) };
    refuseIfNeeded(workspace, actor, mail, plan, request);
    return plan;
  };
  // A refusal comes before the body is read, so that nobody types in vain.
  if (typeof request.body !== "string") {
    planIn(readAround(workspace.root, [named], circumstancesOf({ ...workspace, warn() {} })));
  }
  const typed = await textOfBody(request.body);

  using mail = await lockThreads(workspace, [named]);
  const plan = planIn(mail);
  const { original } = plan.route;
  plan.letter.body = bodyToSend(plan, typed, request);
  const isHeld = mustHold(workspace, actor, plan.letter, request.draft);
  const toEnd = threadEndedBy(mail.threads, plan);
  if (toEnd && !isHeld) refuseHeldFollowUp(workspace, mail.threads, [toEnd]);
  const letter = {
    ...await agreedLetter(workspace, mail, plan, request),
    writtenAt: await workEndedAt(worktreeOf(workspace, actor, plan.letter.from), toEnd?.work),
  };

  const { threads } = mail;
  const status = threads.statusOf(original);
  if (isHeld) {
    const held = hold(workspace, { ...letter, notes: threadNotes(threads, original) });
    if (toEnd && !isOpen(toEnd)) {
      workspace.warn(endedError(status, "a person is told so before the reply is sent"));
    }
    return { original: messageId(original), reply: held, isUnfinished: false, outcome: "sent" };
  }
  const replied = deliverReply(workspace, mail, status.message, letter);
  // Whoever replies to an answer, an interim reply or an acknowledgement has read it.
  const { message: read } = threads.statusOf(named);
  if (
    read.mailbox === letter.from && read !== status.message && !isDebt(read) &&
    !threads.meantBy(read)
  ) {
    archiveReplied(workspace, threads, read, replied.reply);
  }
  const isRetry = replied.outcome === "same text exists";
  if (!isRetry && request.inPerson && !letter.followUp && letter.from !== HUMAN) {
    tellSpokenFor(workspace, letter, replied.reply, typed);
  }
  // The outcome itself reports a second answer.
  const isSecondAnswer = plan.route.kind === "answer" && replied.previous && !status.retracted;
  if (!isSecondAnswer) warnOfEffects(workspace, plan, status);
  return replied;
}
