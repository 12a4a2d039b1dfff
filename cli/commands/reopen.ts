import { EXIT } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { reopen } from "../../mail/reopen.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { agentMarker } from "../environment.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";
import { actorOf, givenActor, workspaceOf } from "../workspace.ts";

export async function run(call: Call): Promise<Exit> {
  // A person may reopen any mailbox's mail, and an agent only its own.
  const actor = agentMarker() ? actorOf(call) : givenActor(call);
  const { reopened, pending, failures } = await reopen(workspaceOf(call), actor, call.operands);
  const fact = `Reopened ${counted(reopened.length, "message")}`;
  reportAct(fact, () => {
    for (const message of pending) say(`${messageId(message)} is pending already.`);
    print(messageTable(reopened, stdoutScreen()));
    say(`${fact}.`);
  });
  return failures > 0 ? EXIT.failed : EXIT.ok;
}
