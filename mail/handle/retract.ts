import { failure, usageError } from "../../core/errors.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import { isOrder, isPending, isQuestion, type Message } from "../../mailbox/message.ts";
import type { HeldMessage } from "../../mailbox/outbox.ts";
import { readRetirement } from "../../mailbox/retirement.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { moveOrder } from "../../mailbox/write/move_order.ts";
import { endUnsent, takeFromOutbox } from "../../mailbox/write/outbox.ts";
import { certainStatus } from "../../questions/from_history.ts";
import type { Threads } from "../../questions/threads.ts";
import { endingClause } from "../../questions/wording.ts";
import { record } from "../../workspace/state/record_acts.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { identify, isSender } from "../who/identify.ts";
import { heldMeantBy, resolveMessage } from "../who/resolve.ts";
import { isPersonPresent } from "../who/rights.ts";
import { archiveFollowUps, archiveWithFollowUps, recording, unarchive } from "./archive.ts";
import { endedError, lockThreads } from "./lock_threads.ts";

export interface Retracted {
  message: Message;
  /** The question that it answered, which is owed again. */
  reopened?: Message;
  /** True if it was still held, so that its addressee never saw it. */
  wasHeld?: boolean;
}

/**
 * If this is a question's only answer, reopens that question. It is done before the answer moves,
 * so that a crash cannot lose the debt.
 */
function reopenAnswered(
  workspace: Workspace,
  threads: Threads,
  answer: Message,
): Message | undefined {
  // The answer may be a forwarded copy, since an answer that is also a follow-up moves with its
  // request. So the threads of its originals are searched too.
  const around = threads.withOriginals(answer).flatMap((one) => threads.threadsAround(one));
  const question = around.map(({ request }) => request).find((request) => {
    const [only, second] = threads.answersTo(request);
    return isQuestion(request) && only && !second && threads.latest(only) === answer;
  });
  if (question === undefined || threads.isRetracted(question)) return undefined;
  if (readRetirement(workspace.root, question.mailbox) === undefined) {
    return unarchive(workspace, threads, question) && question;
  }
  const problem = `nobody owes ${messageId(question)} again, since ${question.mailbox} is retired`;
  workspace.warn({ problem, remedy: "its sender can ask anew" });
}

/** Takes back a held message. Returns false if a person has released it meanwhile. */
async function retractHeld(workspace: Workspace, { id }: HeldMessage): Promise<boolean> {
  using _lock = await lockMail(workspace.root);
  const held = heldMeantBy(workspace, id);
  if (held === undefined) return false;
  if (held.ending) throw failure(`${id} was ${held.ending} already`, "it was never sent");
  endUnsent(workspace.root, held, "retracted");
  record(workspace, [{ event: "retracted", draft: id, action: "written", from: held.from }]);
  takeFromOutbox(held);
  return true;
}

/** Moves the actor's own pending message, order or broadcast to the archive. */
export async function retract(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): Promise<Retracted> {
  const { root, clock } = workspace;
  requireRoot(workspace);
  const held = heldMeantBy(workspace, reference);
  const named = held?.message ?? readable(resolveMessage(workspace, reference));
  const isPersonsOwn = isPersonPresent(workspace) && isSender(workspace, HUMAN, named);
  const { mailbox } = identify(workspace, isPersonsOwn ? { mailbox: HUMAN } : actor, {
    mayBeNew: true,
    changesMail: true,
  });
  if (!isSender(workspace, mailbox, named)) {
    throw usageError(
      `${messageId(named)} was not sent by ${mailbox}`,
      "only its sender can retract it",
    );
  }
  if (held && await retractHeld(workspace, held)) return { message: named, wasHeld: true };
  using mail = await lockThreads(workspace, [named]);
  const { threads } = mail;
  const given = threads.statusOf(named).message;
  const isOvertaken = isPending(named) && !isPending(given) && !mail.finished.has(messageId(named));
  if (isOvertaken && threads.forwardOf(given)) throw endedError(threads.statusOf(given), "");
  const message = readable(threads.latest(given));
  const record = recording(workspace, "retracted");
  if (mail.finished.get(messageId(message))?.state === "retracted") return { message };
  if (isOrder(message)) {
    if (
      moveOrder(root, message, { from: ["orders"], to: "orders/archive", now: clock(), record })
    ) {
      archiveFollowUps(workspace, threads, message);
      return { message };
    }
  } else if (isPending(message)) {
    const reopened = reopenAnswered(workspace, threads, message);
    if (archiveWithFollowUps(workspace, threads, message, record)) return { message, reopened };
  }
  const status = certainStatus(mail, message);
  if (status.retracted) archiveFollowUps(workspace, threads, message);
  const clause = status.state === "claimed" ? ": it was taken" : endingClause(status);
  throw failure(
    `${messageId(message)} was handled or retracted already${clause}`,
    "send a correction instead",
  );
}
