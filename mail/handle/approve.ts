import { despite, failure, usageError } from "../../core/errors.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, isForPerson } from "../../mailbox/kinds.ts";
import { type Address, isPending, type Message, relativePath } from "../../mailbox/message.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { move } from "../../mailbox/write/move.ts";
import type { Questions } from "../../questions/status.ts";
import type { Act } from "../../workspace/state/log.ts";
import { record, recordDone } from "../../workspace/state/record_acts.ts";
import { tellAgain } from "../../workspace/state/sessions.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { warnIfUnattended } from "../send/addressee.ts";
import { type Letter, post, replyKeys } from "../send/letter.ts";
import type { Actor } from "../who/actor.ts";
import { askPerson, type Attended, refuseHeldFollowUp, withFollowUps } from "../who/consent.ts";
import { notACopy, owedQuestion, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents, requirePerson } from "../who/rights.ts";
import { recording } from "./archive.ts";
import { lockThreads, takeAfterAsking } from "./lock_threads.ts";

// The person's "yes, do this". The question stays owed, and its repository's agent is told.

export interface ApproveRequest {
  reference: string;
  /** The person's own words for that agent. They join the question as a follow-up. */
  note?: string;
}

/** The owed question that a message stands for. */
function approvable(questions: Questions, named: Message): Message {
  const question = owedQuestion(questions, named, "only a question that is owed can be approved");
  const id = messageId(question);
  if (isForPerson(question)) {
    throw usageError(`${id} is for you, so no agent would do it`, "answer it, or forward it first");
  }
  return question;
}

/** Only the state vouches for it. The other machines get word, which their agents see as unconfirmed. */
function recordApproval(
  workspace: Workspace,
  event: "approved" | "unapproved",
  question: Message,
  more?: Omit<Act, "event">,
): void {
  const facts = { message: messageId(question), to: question.mailbox, ...more };
  record(workspace, [{ event, ...facts }]);
  recordDone(workspace, `it is ${event}`, [{ event: "relayed", action: event, ...facts }]);
  try {
    tellAgain(workspace, relativePath(question));
  } catch (error) {
    workspace.warn(despite(`it is ${event}`, error, "tell an agent that is open to read its mail"));
  }
}

/** Shows the thread, and on a yes approves those very messages. Returns the question. */
export async function approve(
  workspace: Attended,
  actor: Actor | undefined,
  { reference, note }: ApproveRequest,
): Promise<Message> {
  requirePerson(workspace, "approve");
  const { root } = workspace;
  const [named] = resolveAddressed(workspace, [reference], actor).map(notACopy).map(readable);
  const noteOn = (asked: Message): Letter | undefined =>
    note?.trim()
      ? {
        ...replyKeys(asked),
        from: HUMAN,
        to: asked.mailbox,
        body: note,
        replyExpected: false,
        followUp: true,
      }
      : undefined;
  using mail = await takeAfterAsking(workspace, [named], ({ questions }) => {
    const asked = approvable(questions, named);
    refuseHeldFollowUp(workspace, questions, asked);
    return askPerson(
      workspace,
      withFollowUps(questions, asked).map(questions.statusOf),
      noteOn(asked),
      "approve",
    );
  });
  const { shown } = mail;
  const question = approvable(mail.questions, named);
  const letter = noteOn(question);
  const covered: Address[] = withFollowUps(mail.questions, question);
  if (recordOfShown(root, covered) !== shown) {
    throw failure(
      "nothing was approved, since the question has changed since it was shown",
      "look again",
    );
  }
  if (letter) covered.push(post(workspace, { ...letter, shown }));
  const earlier = mail.questions.statusOf(question);
  if (!letter && earlier.state === "approved" && !earlier.approval!.machine) return question;
  recordApproval(workspace, "approved", question, {
    delivered: letter && messageId(covered.at(-1)!),
    after: covered.slice(1).map(messageId).join(" "),
    shown: recordOfShown(root, covered),
  });
  warnIfUnattended(workspace, question.mailbox, "approved");
  return question;
}

/** Takes an approval back, until the question has ended. Returns false if there was none. */
export async function unapprove(
  workspace: Workspace,
  actor: Actor | undefined,
  reference: string,
): Promise<boolean> {
  refuseAgents(workspace, "approve");
  const [named] = resolveAddressed(workspace, [reference], actor).map(notACopy);
  using mail = await lockThreads(workspace, [named]);
  const question = approvable(mail.questions, named);
  const notes = mail.questions.approvalNotesOn(question).filter(isPending);
  if (!mail.questions.approvalOf(question) && notes.length === 0) return false;
  // Left standing, a note such as "go ahead" would still be the person's own word.
  for (const note of notes) {
    move(workspace.root, note, "archive", recording(workspace, "retracted"));
  }
  recordApproval(workspace, "unapproved", question);
  return true;
}
