import { exactDuration } from "../../core/duration.ts";
import { type CoordError, EXIT, failure } from "../../core/errors.ts";
import { answerChecker } from "../../drafts/check_answers.ts";
import { messageJson, withBody } from "../../mail/read/show.ts";
import { waitForEach } from "../../mail/read/wait.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { hasEnded, type MailStatus } from "../../questions/status.ts";
import {
  answerNotes,
  askedBackClause,
  earlierAnswers,
  howItEnded,
  landingText,
} from "../../questions/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { durationFlag } from "../arguments/values.ts";
import { actorOf } from "../from_call.ts";
import { printJson } from "./output.ts";
import { progress } from "./progress.ts";
import { printMessages, say } from "./say.ts";

/**
 * The error for a wait that has brought no answer. Undefined if there is an answer, or the order is
 * done.
 */
function unansweredError(status: MailStatus, timeout?: number): CoordError | undefined {
  const { message, state, thread } = status;
  const id = messageId(message);
  if (state === "rejected") {
    return failure(`${id} was ${howItEnded(status)}`, `"coord inbox" has the reason`);
  }
  if (thread?.answer !== undefined || state === "done") return undefined;
  if (hasEnded(status)) {
    return failure(`${id} was ${howItEnded(status)}`, `"coord thread ${id}" shows what there is`);
  }
  const where = state === "held" ? "for a person" : `in ${mailboxTitle(message.mailbox)}`;
  return failure(
    `${id} is still ${state} ${where} after ${exactDuration(timeout!)}${askedBackClause(status)}`,
    `wait again with "coord wait ${id}", or go on without it`,
  );
}

/**
 * Waits for each question, and prints each answer as it comes. With --json, all are printed at the
 * end, in the order given.
 */
export async function awaitAnswers(
  call: Call,
  workspace: Workspace,
  references: string[],
): Promise<Exit> {
  const { root } = workspace;
  const { json } = call.switches;
  const timeout = durationFlag(call, "timeout");
  const isSingle = references.length === 1;
  using _waiting = progress("Waiting");
  let exit: number = EXIT.ok;
  const answers: unknown[] = [];
  const waits = waitForEach(workspace, actorOf(call), { references, timeout });
  for await (const { at, status, answer, later = [] } of waits) {
    const { message } = status;
    const guessed = answer?.guessed;
    const check = answerChecker(workspace);
    const shown = answer && withBody(root, check(answer));
    const error = unansweredError(status, timeout);
    if (shown && !json) {
      if (!isSingle) say(`${mailboxTitle(message.mailbox)}, on ${messageId(message)}:`, "bold");
      for (const line of answerNotes(status, later)) say(line, "yellow");
      printMessages([shown, ...later.map((one) => withBody(root, one))]);
      if (guessed) {
        say("Only its subject says that this is the answer, which is a guess.", "yellow");
      }
    } else if (!error && !json) {
      const { landing } = check(status);
      say(
        `Order ${messageId(message)} is done.${
          landing ? ` The work ${landingText(landing)}.` : ""
        }`,
      );
    }
    if (error && isSingle) throw error;
    if (error) {
      workspace.warn(error);
      exit = EXIT.failed;
    }
    const around = {
      guessed: guessed || undefined,
      earlier_answers: earlierAnswers(status.thread).map(messageId),
      later_messages: later.map(({ message }) => messageId(message)),
    };
    answers[at] = shown && !error ? { ...messageJson(root, shown), ...around } : null;
  }
  if (json) printJson(isSingle ? answers[0] : answers);
  return exit;
}
