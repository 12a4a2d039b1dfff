// Delivering a reply once, however often it is tried.
import { attemptRead, despite, failure } from "../../core/errors.ts";
import { exists, isSameFile, statIfPresent } from "../../core/files.ts";
import { orNull } from "../../core/measured.ts";
import { DAY } from "../../core/time.ts";
import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { gapsOf, readHistory } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  type Address,
  isAutomatic,
  isDebt,
  type Message,
  pathOf,
  readBody,
} from "../../mailbox/message.ts";
import { senderSuffix, sentAt, stampOf } from "../../mailbox/names.ts";
import { renderMessage } from "../../mailbox/render.ts";
import { readNames } from "../../mailbox/root.ts";
import { makeInbox } from "../../mailbox/write/origin.ts";
import { lockMailbox, move } from "../../mailbox/write/move.ts";
import { knownLog, lastMoves } from "../../state/read_log.ts";
import type { Workspace } from "../../state/workspace.ts";
import { type Letter, post } from "./letter.ts";

export interface Replied {
  /** The id of the message that it is about. */
  original: string;
  reply: Address;
  /** The original could not be archived. */
  isUnfinished: boolean;
  /** The last two sent nothing: `reply` is then the one that was there already. */
  outcome: "sent" | "sent another" | "followed up" | "same text exists" | "other text exists";
}

/** The earlier replies, retracted ones too, wherever their reader has put them by now. */
function repliesTo(
  workspace: Workspace,
  original: Message,
  { from, to, inReplyTo }: Letter,
): Message[] {
  const { root } = workspace;
  const now = workspace.clock();
  const sent = sentAt(original.file);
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
  return history.messages.filter((one) =>
    one.header.inReplyTo === inReplyTo && names.same(one.header.from, from) && !isAutomatic(one)
  );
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
  const { root } = workspace;
  const id = messageId(original);
  makeInbox(root, letter.from);
  using _lock = await lockMailbox(root, letter.from);
  const path = pathOf(root, original);
  const wasPending = original.folder === "inbox" && original.mailbox === letter.from;
  const isPending = wasPending && attemptRead(path, () => statIfPresent(path)) !== undefined;
  const found = repliesTo(workspace, original, letter);
  const moves = found.length > 0 ? lastMoves(knownLog(workspace)) : undefined;
  const replies = found.filter((one) => moves?.get(messageId(one)) !== "retracted");
  const same = replies.find((one) => saysTheSame(root, one, letter));
  // New words are a retry only while no message with this id has ever left the inbox.
  const archived = pathOf(root, { ...original, folder: "archive" });
  const isRetry = isPending && replies.length > 0 &&
    (!exists(archived) || isSameFile(path, archived)) &&
    moves?.get(id) !== "reopened";
  const earlier = same ?? (isRetry ? replies[0] : undefined);
  const reply = earlier ?? post(workspace, letter);
  const sent = {
    original: id,
    reply,
    isUnfinished: isPending && !archive(workspace, original, reply),
  };
  if (earlier) return { ...sent, outcome: same ? "same text exists" : "other text exists" };
  if (letter.followUp) return { ...sent, outcome: "followed up" };
  if (replies.length > 0) return { ...sent, outcome: "sent another" };
  if (wasPending && !isPending) {
    workspace.warn({
      problem:
        `${id} was handled meanwhile by another command, and the reply was sent all the same`,
      remedy: `"coord thread ${id}" shows how it stands`,
    });
  }
  return { ...sent, outcome: "sent" };
}
