import { claimOrder } from "../../mail/handle/orders.ts";
import { withBody } from "../../mail/read/show.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call } from "../arguments/call.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { printMessages } from "../terminal/print_mail.ts";
import { reportAct, say } from "../terminal/say.ts";

export async function run(call: Call): Promise<void> {
  const workspace = workspaceOf(call);
  const order = await claimOrder(workspace, actorOf(call), call.operands[0]);
  const id = messageId(order);
  reportAct(`Claimed ${id}`, () => {
    say(`Claimed ${id}. End it with "coord order done ${id}", or "order return".`);
    printMessages([withBody(workspace.root, { message: order })]);
  });
}
