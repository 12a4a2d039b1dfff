// Delivering a reply once, however often it is tried.
import { failure, failureAfter } from "../../core/errors.ts";
import { orNull } from "../../core/measured.ts";
import { isoTime } from "../../core/time.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { messageId } from "../../mailbox/id.ts";
import { isBroadcast } from "../../mailbox/kinds.ts";
import {
  type Address,
  choiceOf,
  inOrderSent,
  isAutomatic,
  isDebt,
  isInterim,
  isOrder,
  isPending,
  isQuestion,
  type Message,
  readBody,
} from "../../mailbox/message.ts";
import { senderSuffix } from "../../mailbox/names.ts";
import { renderMessage } from "../../mailbox/render.ts";
import { makeInbox } from "../../mailbox/write/origin.ts";
import type { Reading } from "../../questions/from_history.ts";
import { needsGuess } from "../../questions/guess.ts";
import type { Threads } from "../../questions/threads.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { archiveWithFollowUps } from "../handle/archive.ts";
import type { LockedMail } from "../handle/lock_threads.ts";
import { withBody } from "../read/show.ts";
import { isRecent, type Letter, post } from "./letter.ts";
import type { Sent } from "./sent.ts";

/** The result of sending a reply. */
export interface Replied {
  /** The id of the message that the reply is about. */
  original: string;
  reply: Sent;
  /** The answer that the original had before this one. */
  previous?: Address;
  /** The original could not be archived. */
  isUnfinished: boolean;
  /**
   * With "same text exists" nothing was sent, and `reply` is the message that was there already.
   */
  outcome: "sent" | "sent another" | "followed up" | "same text exists";
}

/**
 * What the letter's sender has replied to the same message before, wherever those replies lie by
 * now.
 */
function earlierLetters(
  { root }: Workspace,
  { threads, gaps }: Reading,
  original: Message,
  { from, to, followUp, keepOpen }: Letter,
): Message[] {
  // An unreadable file may be this very reply, so sending again could send it twice.
  const gap = gaps.find(({ path }) =>
    path.startsWith(`${to}/`) && (!path.endsWith(".md") || path.endsWith(senderSuffix(from)))
  );
  if (gap) throw failure(`cannot read ${root}/${gap.path}: ${gap.reason}`, gap.remedy!);
  const said = isBroadcast(original) || followUp || keepOpen
    ? threads.repliesTo(original).filter((one) => !threads.isRetracted(one) && !isAutomatic(one))
    : threads.answersTo(original).filter((one) => !needsGuess(one));
  return said.filter(({ header }) => threads.names.same(header.from, from));
}

function saysTheSame(
  root: string,
  earlier: Message,
  { subject, body, replyExpected, due, options = [], choice, keepOpen = false }: Letter,
): boolean {
  const asWritten = parseFrontMatter(renderMessage({ subject: subject.trim() }, "")).header.subject;
  if (earlier.header.subject !== asWritten || isDebt(earlier) !== replyExpected) return false;
  if (
    earlier.header.due !== (due && isoTime(due)) || choiceOf(earlier) !== choice ||
    isInterim(earlier) !== keepOpen ||
    (earlier.header.options ?? []).join("\n") !== options.map((one) => one.trim()).join("\n")
  ) return false;
  // The archive is tried too, since the message's reader may be archiving it at this moment.
  const text = orNull(readBody(root, earlier)) ??
    orNull(readBody(root, { ...earlier, folder: "archive" }));
  return text?.text.trimEnd() === body.trimEnd();
}

/**
 * The message that a letter merely repeats: its sender's last in the thread, if the addressee has
 * said nothing since.
 */
function repeatedMessage(
  root: string,
  threads: Threads,
  original: Message,
  letter: Letter,
  replies: Message[],
): Message | undefined {
  const last = threads.linkedTo([original])
    .filter((one) =>
      !isAutomatic(one) &&
      [letter.from, letter.to].some((name) => threads.names.same(one.header.from, name))
    )
    .filter((one) => one.age.known && !forwardedId(one) && messageId(one) !== messageId(original))
    .sort(inOrderSent).at(-1);
  const isRetry = last && replies.includes(last) && isRecent(last) &&
    saysTheSame(root, last, letter);
  // The person's reply is a retry only if the earlier copy is confirmed here. An agent, or the
  // person on another machine, may have sent the same words.
  return isRetry && (!letter.inPerson || withBody(root, threads.statusOf(last)).confirmed)
    ? last
    : undefined;
}

/** Archives the message that was replied to. If that fails, it warns and returns false. */
export function archiveReplied(
  workspace: Workspace,
  threads: Threads,
  original: Message,
  reply: Address,
): boolean {
  try {
    archiveWithFollowUps(workspace, threads, original);
    return true;
  } catch (error) {
    const next = `"coord done ${messageId(original)}" archives the original`;
    workspace.warn(failureAfter(`the reply was delivered as ${messageId(reply)}`, error, next));
    return false;
  }
}

/**
 * Whether this reply makes its original leave the inbox. An order stays, since only "order done"
 * ends it.
 */
export function archivesOriginal(original: Message, { from, followUp, keepOpen }: Letter): boolean {
  // When the asker writes after the thread has ended, `original` is the answer, which lies in the
  // asker's own inbox.
  const isAddressee = !followUp || original.mailbox === from;
  return isAddressee && !keepOpen && !isOrder(original) && !isBroadcast(original);
}

/** Delivers, then archives the original. After a crash between the two, a retry only archives. */
export function deliverReply(
  workspace: Workspace,
  mail: LockedMail,
  original: Message,
  letter: Letter,
): Replied {
  const { root } = workspace;
  const id = messageId(original);
  makeInbox(root, letter.from);
  const ends = archivesOriginal(original, letter);
  const replies = earlierLetters(workspace, mail, original, letter);
  const earlier = repeatedMessage(root, mail.threads, original, letter, replies);
  const reply = earlier ?? post(workspace, letter);
  if (ends && !earlier && isQuestion(original) && isPending(original)) {
    recordDone(workspace, `the reply was delivered as ${messageId(reply)}`, [{
      event: "answered",
      message: id,
      to: original.mailbox,
      delivered: messageId(reply),
    }]);
  }
  const sent = {
    original: id,
    previous: letter.keepOpen ? undefined : replies.at(-1),
    reply,
    isUnfinished: ends && !archiveReplied(workspace, mail.threads, original, reply),
  };
  if (earlier) return { ...sent, outcome: "same text exists" };
  if (letter.followUp) return { ...sent, outcome: "followed up" };
  return { ...sent, outcome: replies.length > 0 && !letter.keepOpen ? "sent another" : "sent" };
}
