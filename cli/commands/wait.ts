import { exactDuration } from "../../core/duration.ts";
import { failure } from "../../core/errors.ts";
import { messageJson, withBody } from "../../mail/read/show.ts";
import { waitFor } from "../../mail/read/wait.ts";
import { messageId } from "../../mailbox/id.ts";
import { statusesOf } from "../../questions/from_history.ts";
import { hasEnded } from "../../questions/status.ts";
import { howItEnded } from "../../questions/wording.ts";
import type { Call } from "../arguments/call.ts";
import { durationFlag } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { printJson, stdoutScreen } from "../terminal/output.ts";
import { printMail } from "../terminal/print_mail.ts";
import { progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";
import { messageLines } from "../views/message_view.ts";

export async function run(call: Call): Promise<void> {
  const workspace = workspaceOf(call);
  const timeout = durationFlag(call, "timeout");
  using _waiting = progress("Waiting");
  const status = await waitFor(workspace, actorOf(call), {
    reference: call.operands[0],
    timeout,
  });
  const { message, state, answer, guessed } = status;
  const id = messageId(message);
  if (state === "rejected" && answer && !call.switches.json) {
    printMail(messageLines(withBody(workspace.root, { message: answer }), stdoutScreen()));
  }
  if (state === "rejected") {
    throw failure(`${id} was ${howItEnded(status)}`, `"coord inbox" has the reason`);
  }
  if (answer === undefined && state !== "done") {
    throw hasEnded(status)
      ? failure(`${id} was ${howItEnded(status)}`, `"coord thread ${id}" shows what there is`)
      : failure(
        `${id} is still ${state} ${
          state === "held" ? "for a person" : `in ${message.mailbox}`
        } after ${exactDuration(timeout!)}`,
        "wait again, or go on without it",
      );
  }
  const shown = answer && withBody(workspace.root, statusesOf(workspace, [answer])[0]);
  if (call.switches.json) {
    return printJson(
      shown ? { ...messageJson(workspace.root, shown), guessed: guessed || undefined } : null,
    );
  }
  if (shown === undefined) return say(`Order ${id} is done.`);
  printMail(messageLines(shown, stdoutScreen()));
  if (guessed) say("Only its subject says that this is the answer, which is a guess.", "yellow");
}
