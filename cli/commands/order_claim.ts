import { CoordError } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Folder, Message } from "../../mailbox/message.ts";
import { ordersOf } from "../../mailbox/order_queue.ts";
import { moveOrder } from "../../mailbox/write/move_order.ts";
import type { Call } from "../arguments/call.ts";
import { identityOf } from "../identity.ts";
import { moveNamedOrder } from "../order_moves.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { messageLines, open } from "../views/message_view.ts";
import { mailRoot } from "../workspace.ts";

const CLAIM: { from: Folder[]; to: Folder } = { from: ["orders"], to: "orders/claimed" };

async function claimOldest(call: Call, root: string): Promise<Message> {
  const { mailbox } = identityOf(call, root, { flag: "repo", movesMail: true });
  for (const order of ordersOf(root, mailbox, Date.now()).pending) {
    const moved = await moveOrder(root, order, { ...CLAIM, now: Date.now() });
    if (moved) return { ...order, ...moved };
  }
  throw new CoordError(`${mailbox} has no pending order; "coord order list" shows the queue`);
}

export async function run(call: Call): Promise<void> {
  const root = mailRoot(call);
  const order = call.operands.length === 0
    ? await claimOldest(call, root)
    : await moveNamedOrder(call, { ...CLAIM, otherwise: "was claimed already" });
  const id = messageId(order);
  say(`Claimed ${id}. End it with "coord order done ${id}", or "order return".`);
  print(messageLines(open(root, order), stdoutScreen()));
}
