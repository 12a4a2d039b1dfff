import { DAY } from "../core/duration.ts";
import { attempt, despite, failure, usageError } from "../core/errors.ts";
import { statIfPresent } from "../core/files.ts";
import { orNull } from "../core/measured.ts";
import { latestForwards } from "../mailbox/forwards.ts";
import { parseFrontMatter, renderMessage } from "../mailbox/front_matter.ts";
import { readable } from "../mailbox/gaps.ts";
import { gapsOf, readHistory } from "../mailbox/history.ts";
import { messageId } from "../mailbox/id.ts";
import {
  type Address,
  hopOf,
  isAutomatic,
  isDebt,
  isOwed,
  type Message,
  pathOf,
  readBody,
} from "../mailbox/message.ts";
import { BROADCAST, senderSuffix, sentAt, stampOf } from "../mailbox/names.ts";
import { mailboxName, readNames } from "../mailbox/root.ts";
import { livingSuccessor } from "../mailbox/standing.ts";
import { makeInbox } from "../mailbox/write/claim.ts";
import { lockMailbox, move } from "../mailbox/write/move.ts";
import { knownTrail, lastMoves } from "../state/audit.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Actor, identifySender, isSender, requireOwner } from "./actor.ts";
import {
  addresseeOf,
  type Body,
  type Letter,
  post,
  textOfBody,
  withinSubjectLimit,
} from "./letter.ts";
import { resolveMessage } from "./resolve.ts";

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

export interface Replied {
  /** The id of the message that it is about. */
  original: string;
  reply: Address;
  /** The original could not be archived. */
  isUnfinished: boolean;
  /** The last two sent nothing: `reply` is then the one that was there already. */
  outcome: "sent" | "sent another" | "followed up" | "same text exists" | "other text exists";
}

/** The earlier replies that stand, wherever their reader has put them by now. */
function repliesTo(
  workspace: Workspace,
  original: Message,
  { from, to, inReplyTo }: Letter,
): Message[] {
  const [{ root }, now, sent] = [workspace, workspace.clock(), sentAt(original.file)];
  // No reply is older than its message, give or take a clock; this spares reading a whole archive.
  const earliest = sent.known ? stampOf(Math.min(sent.value, now) - DAY) : "";
  const history = readHistory(root, {
    now,
    mailboxes: [to],
    folders: ["inbox", "archive"],
    wanted: ({ file }) => file >= earliest,
  });
  // One that cannot be read may be this very reply.
  const [gap] = [
    ...history.unlisted,
    ...gapsOf(history).filter(({ path }) => path.endsWith(senderSuffix(from))),
  ];
  if (gap) throw failure(`cannot read ${root}/${gap.path}: ${gap.reason}`, gap.remedy!);
  const names = readNames(root);
  const replies = history.messages.filter((one) =>
    one.header.inReplyTo === inReplyTo && names.same(one.header.from, from) && !isAutomatic(one)
  );
  const moves = replies.length > 0 ? lastMoves(knownTrail(workspace)) : undefined;
  return replies.filter((one) => moves?.get(messageId(one)) !== "retracted");
}

/** The keys that tie a new message to an earlier one. */
export function replyKeys(original: Message): Pick<Letter, "subject" | "inReplyTo" | "hop"> {
  const asked = original.header.subject ?? "your message";
  const hop = hopOf(original);
  return {
    subject: withinSubjectLimit(/^re:/i.test(asked) ? asked : `Re: ${asked}`),
    inReplyTo: messageId(original),
    // Starting again from 0 would let a loop go on.
    hop: hop.known ? String(hop.value + 1) : "unknown",
  };
}

function saysTheSame(
  root: string,
  earlier: Message,
  { subject, body, replyExpected }: Letter,
): boolean {
  const asWritten = parseFrontMatter(renderMessage({ subject: subject.trim() }, "")).header.subject;
  if (earlier.header.subject !== asWritten || isDebt(earlier) !== replyExpected) return false;
  // Its reader may be archiving it this instant.
  const text = orNull(readBody(root, earlier)) ??
    orNull(readBody(root, { ...earlier, folder: "archive" }));
  return text?.text.trimEnd() === body.trimEnd();
}

/** False, after a warning, if the original stays pending. */
function archive({ root, warn }: Workspace, original: Message, reply: Address): boolean {
  try {
    move(root, original, "archive");
    return true;
  } catch (error) {
    const next = `"coord done ${messageId(original)}" archives the original`;
    warn(despite(`the reply was delivered as ${messageId(reply)}`, error, next));
    return false;
  }
}

/** Delivers, then archives the original. After a crash between the two, a retry only archives. */
export async function answer(
  workspace: Workspace,
  original: Message,
  letter: Letter,
): Promise<Replied> {
  const [{ root }, id] = [workspace, messageId(original)];
  makeInbox(root, letter.from);
  using _lock = await lockMailbox(root, letter.from);
  const isPending = original.folder === "inbox" && original.mailbox === letter.from &&
    attempt(`read ${pathOf(root, original)}`, () => statIfPresent(pathOf(root, original)));
  const replies = repliesTo(workspace, original, letter);
  const same = replies.find((one) => saysTheSame(root, one, letter));
  // New words are a retry only while the original has never left the inbox.
  const isRetry = isPending && replies.length > 0 &&
    lastMoves(knownTrail(workspace)).get(id) !== "reopened";
  const earlier = same ?? (isRetry ? replies[0] : undefined);
  const reply = earlier ?? post(workspace, letter);
  const sent = {
    original: id,
    reply,
    isUnfinished: !!isPending && !archive(workspace, original, reply),
  };
  if (earlier) return { ...sent, outcome: same ? "same text exists" : "other text exists" };
  if (letter.followUp) return { ...sent, outcome: "followed up" };
  return { ...sent, outcome: replies.length > 0 ? "sent another" : "sent" };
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
  const named = readable(resolveMessage(workspace, request.reference, actor));
  const isBroadcast = named.mailbox === BROADCAST;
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
  // A question that is still owed is debt enough.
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
