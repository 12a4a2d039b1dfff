// Delivering a reply once, however often it is tried.
import { despite, failure } from "../../core/errors.ts";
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
import type { Questions } from "../../questions/status.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { archiveWithFollowUps } from "../handle/archive.ts";
import type { LockedMail } from "../handle/lock_threads.ts";
import { withBody } from "../read/show.ts";
import { isRecent, type Letter, post } from "./letter.ts";
import type { Sent } from "./sent.ts";

export interface Replied {
  /** The id of the message that it is about. */
  original: string;
  reply: Sent;
  /** The answer that it had before this one. */
  previous?: Address;
  /** The original could not be archived. */
  isUnfinished: boolean;
  /** The last sent nothing: `reply` is then the one that was there already. */
  outcome: "sent" | "sent another" | "followed up" | "same text exists";
}

/** What its sender has said to this message before, wherever the reader has put that by now. */
function earlierLetters(
  { root }: Workspace,
  { questions, gaps }: Reading,
  original: Message,
  { from, to, followUp, keepOpen }: Letter,
): Message[] {
  // One that cannot be read may be this very reply.
  const gap = gaps.find(({ path }) =>
    path.startsWith(`${to}/`) && (!path.endsWith(".md") || path.endsWith(senderSuffix(from)))
  );
  if (gap) throw failure(`cannot read ${root}/${gap.path}: ${gap.reason}`, gap.remedy!);
  const said = isBroadcast(original) || followUp || keepOpen
    ? questions.repliesTo(original).filter((one) =>
      !questions.isRetracted(one) && !isAutomatic(one)
    )
    : questions.validAnswersTo(original).filter((one) => !questions.isGuessed(one));
  return said.filter(({ header }) => questions.names.same(header.from, from));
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
  // Its reader may be archiving it this instant.
  const text = orNull(readBody(root, earlier)) ??
    orNull(readBody(root, { ...earlier, folder: "archive" }));
  return text?.text.trimEnd() === body.trimEnd();
}

/** The message that a letter only repeats: its sender's last in the thread, if the addressee has said nothing since. */
function retried(
  root: string,
  questions: Questions,
  original: Message,
  letter: Letter,
  replies: Message[],
): Message | undefined {
  const last = questions.tiedTo([original])
    .filter((one) =>
      !isAutomatic(one) &&
      [letter.from, letter.to].some((name) => questions.names.same(one.header.from, name))
    )
    .filter((one) => one.age.known && !forwardedId(one) && messageId(one) !== messageId(original))
    .sort(inOrderSent).at(-1);
  const isRetry = last && replies.includes(last) && isRecent(last) &&
    saysTheSame(root, last, letter);
  // An agent can have said the person's words first, and so can the person on another machine.
  return isRetry && (!letter.inPerson || withBody(root, questions.statusOf(last)).confirmed)
    ? last
    : undefined;
}

/** False, after a warning, if the original stays pending. */
export function archiveReplied(
  workspace: Workspace,
  questions: Questions,
  original: Message,
  reply: Address,
): boolean {
  try {
    archiveWithFollowUps(workspace, questions, original);
    return true;
  } catch (error) {
    const next = `"coord done ${messageId(original)}" archives the original`;
    workspace.warn(despite(`the reply was delivered as ${messageId(reply)}`, error, next));
    return false;
  }
}

/** Whether a letter ends the message that it is about. */
export function endsIt(original: Message, { followUp, keepOpen }: Letter): boolean {
  return !followUp && !keepOpen && !isOrder(original) && !isBroadcast(original);
}

/** Delivers, then archives the original. After a crash between the two, a retry only archives. */
export function answer(
  workspace: Workspace,
  mail: LockedMail,
  original: Message,
  letter: Letter,
): Replied {
  const { root } = workspace;
  const id = messageId(original);
  makeInbox(root, letter.from);
  const ends = endsIt(original, letter);
  const replies = earlierLetters(workspace, mail, original, letter);
  const earlier = retried(root, mail.questions, original, letter, replies);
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
    isUnfinished: ends && !archiveReplied(workspace, mail.questions, original, reply),
  };
  if (earlier) return { ...sent, outcome: "same text exists" };
  if (letter.followUp) return { ...sent, outcome: "followed up" };
  return { ...sent, outcome: replies.length > 0 && !letter.keepOpen ? "sent another" : "sent" };
}
