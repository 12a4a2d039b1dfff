import { failure, usageError } from "../../core/errors.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { isOrder, isPending, isQuestion, type Message } from "../../mailbox/message.ts";
import { readRetirement } from "../../mailbox/retirement.ts";
import { moveOrder } from "../../mailbox/write/move_order.ts";
import { certainStatus } from "../../questions/from_history.ts";
import type { Questions } from "../../questions/status.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Workspace } from "../../state/workspace.ts";
import { recording } from "../record_moves.ts";
import type { Actor } from "../who/actor.ts";
import { identify, isSender } from "../who/identify.ts";
import { resolveMessage } from "../who/resolve.ts";
import { archiveFollowUps, archiveWithFollowUps, unarchive } from "./archive.ts";
import { endedError, takeMail } from "./take_mail.ts";

export interface Retracted {
  message: Message;
  /** The question that it answered, which is owed again. */
  reopened?: Message;
}

/** Reopens the question whose only answer this is. It comes first, so that a crash loses no debt. */
function reopenAnswered(
  workspace: Workspace,
  questions: Questions,
  answer: Message,
): Message | undefined {
  const question = questions.subjectOf(answer);
  if (question === undefined || !isQuestion(question) || questions.isRetracted(question)) {
    return undefined;
  }
  const valid = questions.validAnswersTo(question);
  if (valid.length !== 1 || questions.latest(valid[0]) !== answer) return undefined;
  if (readRetirement(workspace.root, question.mailbox) === undefined) {
    return unarchive(workspace, questions, question) && question;
  }
  const problem = `nobody owes ${messageId(question)} again, since ${question.mailbox} is retired`;
  workspace.warn({ problem, remedy: "its sender can ask anew" });
}

/** Moves the actor's own pending message, order or broadcast to the archive. */
export async function retract(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): Promise<Retracted> {
  const { root, clock } = workspace;
  const named = readable(resolveMessage(workspace, reference));
  const { mailbox } = identify(workspace, actor, { mayBeNew: true, changesMail: true });
  if (!isSender(workspace, mailbox, named)) {
    throw usageError(
      `${messageId(named)} was not sent by ${mailbox}`,
      "only its sender can retract it",
    );
  }
  using mail = await takeMail(workspace, [named]);
  const { questions } = mail;
  const given = questions.refreshed(named);
  const isOvertaken = isPending(named) && !isPending(given) && !mail.finished.has(messageId(named));
  if (isOvertaken && questions.forwardOf(given)) throw endedError(questions.statusOf(given), "");
  const message = readable(questions.latest(given));
  const record = recording(workspace, "retracted");
  if (mail.finished.get(messageId(message))?.state === "retracted") return { message };
  if (isOrder(message)) {
    if (
      moveOrder(root, message, { from: ["orders"], to: "orders/archive", now: clock(), record })
    ) return { message };
  } else if (isPending(message)) {
    const reopened = reopenAnswered(workspace, questions, message);
    if (archiveWithFollowUps(workspace, questions, message, record)) return { message, reopened };
  }
  const status = certainStatus(mail, message);
  if (status.retracted) archiveFollowUps(workspace, questions, message);
  const clause = status.state === "claimed" ? ": it was claimed" : endingClause(status);
  throw failure(
    `${messageId(message)} was handled or retracted already${clause}`,
    "send a correction instead",
  );
}
