import { counted } from "../../core/words.ts";
import { reopen } from "../../mail/reopen.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call } from "../arguments/call.ts";
import { agentMarker } from "../environment.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";
import { actorOf, givenActor, workspaceOf } from "../workspace.ts";

export function run(call: Call): void {
  // A person may reopen any mailbox's mail, and an agent only its own.
  const actor = agentMarker() ? actorOf(call) : givenActor(call);
  const { reopened, pending } = reopen(workspaceOf(call), actor, call.operands);
  for (const message of pending) say(`${messageId(message)} is pending already.`);
  print(messageTable(reopened, stdoutScreen()));
  say(`Reopened ${counted(reopened.length, "message")}.`);
}
