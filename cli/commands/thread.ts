import { EXIT } from "../../core/errors.ts";
import { messageJson, withBody } from "../../mail/read/show.ts";
import { showThread } from "../../mail/read/thread.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { printJson, stdoutScreen } from "../terminal/output.ts";
import { printMail } from "../terminal/print_mail.ts";
import { progress } from "../terminal/progress.ts";
import { threadLines } from "../views/message_view.ts";

export function run(call: Call): Exit {
  const workspace = workspaceOf(call);
  using reading = progress("Reading mailboxes");
  const { messages, skipped, statusOf } = showThread(workspace, actorOf(call), {
    ...reading,
    reference: call.operands[0],
  });
  const { root } = workspace;
  if (call.switches.json) {
    printJson(
      messages.map((one) => ({
        ...messageJson(root, withBody(root, statusOf(one))),
        guessed: one.guessed || undefined,
      })),
    );
  } else printMail(threadLines(root, { messages, statusOf }, stdoutScreen()));
  return skipped.length > 0 ? EXIT.partial : EXIT.ok;
}
