import { retract } from "../../mail/handle/retract.ts";
import { messageId } from "../../mailbox/id.ts";
import { isOrder } from "../../mailbox/message.ts";
import type { Call } from "../arguments/call.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";

export async function run(call: Call): Promise<void> {
  const { message, reopened, wasHeld } = await retract(
    workspaceOf(call),
    actorOf(call),
    call.operands[0],
  );
  if (wasHeld) return reportAct(`Retracted ${messageId(message)}, which was held and never sent`);
  if (isOrder(message)) return reportAct(`Retracted order ${messageId(message)}`);
  reportAct(`Retracted ${messageId(message)}`, () => {
    print(messageTable([message], stdoutScreen()));
    say("Retracted 1 message.");
    if (reopened) say(`${reopened.mailbox} owes an answer to ${messageId(reopened)} again.`);
    say("Whoever has read it already is not told.");
  });
}
