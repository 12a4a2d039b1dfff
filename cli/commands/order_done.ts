import { advanceOrder } from "../../mail/handle/orders.ts";
import { textOfBody } from "../../mail/send/letter.ts";
import { heldNotice } from "../../mail/send/sent.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call } from "../arguments/call.ts";
import { bodyOf } from "../arguments/stdin.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { printAside } from "../terminal/output.ts";
import { reportAct } from "../terminal/say.ts";

export async function run(call: Call): Promise<void> {
  const order = await advanceOrder(workspaceOf(call), actorOf(call), {
    reference: call.operands[0],
    step: "done",
    tell: call.values.message === undefined ? undefined : await textOfBody(bodyOf(call)),
  });
  reportAct(`Order ${messageId(order)} is done`);
  if (order.held) printAside([`coord: the message ${heldNotice(order.held)}`]);
}
