import { usageError } from "../../core/errors.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { isShared } from "../../mailbox/kinds.ts";
import { isFollowUp, isOrder, isPending, isQuestion, type Message } from "../../mailbox/message.ts";
import { livingSuccessor } from "../../mailbox/retirement.ts";
import { readNames } from "../../mailbox/root.ts";
import { certainStatus, readAround, type Reading } from "../../questions/from_history.ts";
import { questionLogIfReadable } from "../../questions/recorded.ts";
import { hasEnded, isOwed, type Status } from "../../questions/status.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Workspace } from "../../state/workspace.ts";
import { endedError, takeMail } from "../handle/take_mail.ts";
import { type Acting, type Actor, mailboxName } from "../who/actor.ts";
import { identifySender, isSender, requireOwner } from "../who/identify.ts";
import { notACopy, resolveMessage } from "../who/resolve.ts";
import { answer, type Replied } from "./answer.ts";
import { hold, mustHold, threadNotes } from "./hold.ts";
import { addresseeOf, type Body, type Letter, replyKeys, textOfBody } from "./letter.ts";

export interface ReplyRequest {
  /** The message to answer. */
  reference: string;
  body: Body;
  /** Default: the original's, after `Re:`. */
  subject?: string;
  replyExpected?: boolean;
  /** Make the sender's mailbox if there is none. */
  create?: boolean;
  /** Leave it for a person to release. */
  draft?: boolean;
}

/** Whom an answer goes to: the sender, or whoever has succeeded it. */
export function answeredMailbox(workspace: Workspace, original: Message, create?: boolean): string {
  const { from } = readable(original).header;
  if (from === undefined) {
    const id = messageId(original);
    throw usageError(
      `${id} names no one sender to answer`,
      `send a new message, then "coord done ${id}"`,
    );
  }
  const sender = mailboxName(readNames(workspace.root), from);
  return addresseeOf(workspace, livingSuccessor(workspace.root, sender) ?? sender, create);
}

/** Whether the actor answers a message or adds to it, and who gets that. */
interface Route extends Pick<Letter, "from" | "to" | "followUp" | "onBehalfOf"> {
  original: Message;
}

/** A reply to a follow-up, or to a question that was forwarded, is for the question as it lies now. */
function routeOf(
  workspace: Workspace,
  mail: Reading,
  acting: Acting,
  named: Message,
  create?: boolean,
): Route {
  const { questions } = mail;
  const from = acting.mailbox;
  const given = questions.refreshed(named);
  const meant = questions.questionMeantBy(given);
  const isHolder = [given, ...questions.withOriginals(meant)].some(({ mailbox }) =>
    mailbox === from
  );
  if (!isHolder && isSender(workspace, from, given)) {
    const original = certainStatus(mail, questions.latest(meant)).message;
    const to = isShared(original) ? original.mailbox : addresseeOf(workspace, original.mailbox);
    return { original, from, to, followUp: true };
  }
  if (!isHolder && !isShared(given)) requireOwner(workspace, acting, given);
  const onBehalfOf = isQuestion(meant) && meant.mailbox !== from ? meant.mailbox : undefined;
  return { original: meant, from, to: answeredMailbox(workspace, meant, create), onBehalfOf };
}

/** The letter that a reply is, and the message that it turns out to be about. */
export function replyLetter(
  workspace: Workspace,
  mail: Reading,
  { acting, named }: { acting: Acting; named: Message },
  request: Pick<ReplyRequest, "subject" | "replyExpected" | "create"> & { body: string },
): Letter & Route {
  const route = routeOf(workspace, mail, acting, named, request.create);
  const { original, followUp } = route;
  // A follow-up adds no second debt while its question is still owed.
  const replyExpected = request.replyExpected === true &&
    !(followUp && (isShared(original) || isOwed(mail.questions.statusOf(original))));
  const keys = replyKeys(original);
  return {
    ...keys,
    ...route,
    subject: request.subject ?? keys.subject,
    body: request.body,
    replyExpected,
  };
}

/** Tells whoever has written about a question how that had ended, or where it had gone. */
function warnIfEnded(
  { warn }: Workspace,
  named: Message,
  status: Status,
  { followUp, onBehalfOf }: Route,
): void {
  const id = messageId(status.message);
  const remedy = `"coord thread ${id}" shows how it stands`;
  if (hasEnded(status) && !isOrder(status.message)) {
    const when = isPending(named) && !isFollowUp(named)
      ? "meanwhile by another command"
      : "already";
    const what = followUp ? "follow-up" : "reply";
    warn({
      problem: `${id} was handled ${when}, and the ${what} was sent all the same${
        endingClause(status)
      }`,
      remedy,
    });
  } else if (onBehalfOf) {
    warn({
      problem:
        `the question had been forwarded to ${onBehalfOf} as ${id}, and is now answered there`,
      remedy,
    });
  }
}

/** Answers a message. On the actor's own message it sends a follow-up, to whoever has that now. */
export async function reply(
  workspace: Workspace,
  actor: Actor,
  request: ReplyRequest,
): Promise<Replied> {
  const named = notACopy(readable(resolveMessage(workspace, request.reference, actor)));
  const acting = identifySender(workspace, actor, isShared(named) ? undefined : named.mailbox);
  // A refusal comes before the body is read, so that nobody types in vain.
  if (typeof request.body !== "string") {
    const circumstances = { now: workspace.clock(), log: questionLogIfReadable(workspace) };
    routeOf(
      workspace,
      readAround(workspace.root, [named], circumstances),
      acting,
      named,
      request.create,
    );
  }
  const body = await textOfBody(request.body);
  using mail = await takeMail(workspace, [named]);
  const letter = replyLetter(workspace, mail, { acting, named }, { ...request, body });
  const { original, followUp } = letter;
  if (body.trim() === "" && !request.subject) {
    const instead = followUp ? "send none" : `close it with "coord done ${messageId(original)}"`;
    throw usageError("the reply is empty", instead, { name: "body" });
  }
  const status = mail.questions.statusOf(original);
  if (request.draft || mustHold(workspace, actor, acting.mailbox)) {
    const held = hold(workspace, actor, {
      ...letter,
      notes: threadNotes(mail.questions, original),
    });
    if (hasEnded(status) && isQuestion(original)) {
      workspace.warn(endedError(status, "a person is told so before the reply is sent"));
    }
    return { original: messageId(original), reply: held, isUnfinished: false, outcome: "sent" };
  }
  const replied = answer(workspace, mail, original, letter);
  // A second reply is reported as such, and a retry has sent nothing.
  if (replied.outcome === "followed up" || replied.first === undefined || status.retracted) {
    warnIfEnded(workspace, named, status, letter);
  }
  return replied;
}

/** For words that a person has just confirmed. They go even if an interrupted reply said otherwise. */
export async function replyAsConfirmed(
  workspace: Workspace,
  actor: Actor,
  request: ReplyRequest,
): Promise<Replied> {
  const first = await reply(workspace, actor, request);
  return first.outcome === "other text exists" ? await reply(workspace, actor, request) : first;
}
