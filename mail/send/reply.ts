import { usageError } from "../../core/errors.ts";
import { latestForwards } from "../../mailbox/forwards.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, isShared } from "../../mailbox/kinds.ts";
import { isOwed, type Message } from "../../mailbox/message.ts";
import { livingSuccessor } from "../../mailbox/retirement.ts";
import { readNames } from "../../mailbox/root.ts";
import type { Workspace } from "../../state/workspace.ts";
import { type Actor, mailboxName } from "../who/actor.ts";
import { identifySender, isSender, requireOwner } from "../who/identify.ts";
import { notACopy, resolveMessage } from "../who/resolve.ts";
import { answer, type Replied } from "./answer.ts";
import { addresseeOf, type Body, replyKeys, textOfBody } from "./letter.ts";

export interface ReplyRequest {
  /** The message to answer. */
  reference: string;
  body: Body;
  /** Default: the original's, after `Re:`. */
  subject?: string;
  replyExpected?: boolean;
  /** Make the sender's mailbox if there is none. */
  create?: boolean;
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

/** Answers a message. On the actor's own message it sends a follow-up, to whoever has that now. */
export async function reply(
  workspace: Workspace,
  actor: Actor,
  request: ReplyRequest,
): Promise<Replied> {
  const { root, clock } = workspace;
  const named = notACopy(readable(resolveMessage(workspace, request.reference, actor)));
  const isBroadcast = isShared(named);
  const acting = identifySender(workspace, actor, isBroadcast ? undefined : named.mailbox);
  const from = acting.mailbox;
  const followUp = named.mailbox !== from && isSender(workspace, from, named);
  if (!followUp && !isBroadcast) requireOwner(workspace, acting, named);
  const [original] = followUp ? latestForwards(root, [named], clock()) : [named];
  const to = !followUp
    ? answeredMailbox(workspace, original, request.create)
    : isBroadcast
    ? BROADCAST
    : addresseeOf(workspace, original.mailbox);
  const body = await textOfBody(request.body);
  if (body.trim() === "" && !request.subject) {
    const instead = followUp ? "send none" : `close it with "coord done ${messageId(original)}"`;
    throw usageError("the reply is empty", instead, { name: "body" });
  }
  // A follow-up adds no second debt while its question is still owed.
  const replyExpected = request.replyExpected === true &&
    !(followUp && (isBroadcast || isOwed(original)));
  const keys = replyKeys(original);
  const subject = request.subject ?? keys.subject;
  return await answer(workspace, original, {
    ...keys,
    from,
    to,
    subject,
    body,
    replyExpected,
    followUp,
  });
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
