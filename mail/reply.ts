import { DAY } from "../core/duration.ts";
import { failure, usageError } from "../core/errors.ts";
import { statIfPresent } from "../core/files.ts";
import { lock } from "../core/lock.ts";
import { orNull } from "../core/measured.ts";
import { parseFrontMatter, renderMessage } from "../mailbox/front_matter.ts";
import { readHistory } from "../mailbox/history.ts";
import { messageId } from "../mailbox/id.ts";
import {
  type Address,
  hopOf,
  isAutomatic,
  isDebt,
  type Message,
  pathOf,
  readBody,
} from "../mailbox/message.ts";
import { BROADCAST, senderSuffix, sentAt, stampOf } from "../mailbox/names.ts";
import { readNames } from "../mailbox/root.ts";
import { makeInbox } from "../mailbox/write/claim.ts";
import { move } from "../mailbox/write/move.ts";
import { messagesWith, readAudit } from "../state/audit.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Actor, identify, identifyOwner } from "./actor.ts";
import {
  addresseeOf,
  type Body,
  type Letter,
  MAX_SUBJECT_LENGTH,
  post,
  textOfBody,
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
  reply: Address;
  /** The last two sent nothing: `reply` is then the one that was there already. */
  outcome: "sent" | "sent another" | "same text exists" | "other text exists";
}

/** A state that cannot be read must not stop a reply. */
function retractedIn(workspace: Workspace): Set<string> {
  try {
    return messagesWith("retracted", readAudit(workspace.state));
  } catch {
    return new Set();
  }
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
  const { messages, away, unlisted } = readHistory(root, {
    now,
    mailboxes: [to],
    folders: ["inbox", "archive"],
    wanted: ({ file }) => file >= earliest,
  });
  // One that is away may be this very reply.
  const [gap] = [...unlisted, ...away.filter(({ path }) => path.endsWith(senderSuffix(from)))];
  if (gap) throw failure(`cannot read ${root}/${gap.path}: ${gap.reason}`, gap.remedy!);
  const names = readNames(root);
  const replies = messages.filter((one) =>
    one.header.inReplyTo === inReplyTo && names.same(one.header.from, from) && !isAutomatic(one)
  );
  const retracted = replies.length > 0 ? retractedIn(workspace) : undefined;
  return replies.filter((one) => !retracted?.has(messageId(one)));
}

/** The keys that tie a new message to an earlier one. */
export function replyKeys(original: Message): Pick<Letter, "subject" | "inReplyTo" | "hop"> {
  const asked = original.header.subject ?? "your message";
  const hop = hopOf(original);
  return {
    subject: (/^re:/i.test(asked) ? asked : `Re: ${asked}`).slice(0, MAX_SUBJECT_LENGTH),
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

/** Delivers, then archives the original. After a crash between the two, a retry only archives. */
async function answer(workspace: Workspace, original: Message, letter: Letter): Promise<Replied> {
  const { root } = workspace;
  using _lock = await lock(makeInbox(root, letter.from), { holder: "another reply" });
  const isPending = original.folder === "inbox" && original.mailbox !== BROADCAST &&
    statIfPresent(pathOf(root, original)) !== undefined;
  const replies = repliesTo(workspace, original, letter);
  const same = replies.find((one) => saysTheSame(root, one, letter));
  // Once the original is archived, a reply with new words is one more rather than a retry.
  const earlier = same ?? (isPending ? replies[0] : undefined);
  const reply = earlier ?? post(workspace, letter);
  if (isPending) move(root, original, "archive");
  if (earlier) return { reply, outcome: same ? "same text exists" : "other text exists" };
  return { reply, outcome: replies.length > 0 ? "sent another" : "sent" };
}

export async function reply(
  workspace: Workspace,
  actor: Actor,
  request: ReplyRequest,
): Promise<Replied & { original: string }> {
  const { reference, subject, replyExpected = false, create } = request;
  const original = resolveMessage(workspace, reference, actor);
  const id = messageId(original);
  const { mailbox: from } = original.mailbox === BROADCAST
    ? identify(workspace, actor, { mayBeNew: true, movesMail: true })
    : identifyOwner(workspace, actor, original, { mayBeNew: true });
  if (original.header.from === undefined) {
    throw usageError(
      `${id} names no one sender to answer`,
      `send a new message, then "coord done ${id}"`,
    );
  }
  const to = addresseeOf(workspace, original.header.from, create);
  const body = await textOfBody(request.body);
  if (body.trim() === "" && !subject) {
    throw usageError("the reply is empty", `close it with "coord done ${id}"`, { name: "body" });
  }
  const keys = replyKeys(original);
  const letter = { ...keys, from, to, subject: subject ?? keys.subject, body, replyExpected };
  return { ...await answer(workspace, original, letter), original: id };
}
