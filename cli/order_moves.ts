// What "order claim", "done" and "return" share.
import { CoordError, usageError } from "../core/errors.ts";
import { messageId } from "../mailbox/id.ts";
import type { Folder, Message } from "../mailbox/message.ts";
import { moveOrder } from "../mailbox/write/move_order.ts";
import type { Call } from "./arguments/call.ts";
import { identityOf, likelyMailbox, requireOwner } from "./identity.ts";
import { resolveMessage } from "./references.ts";
import { mailWorkspace } from "./workspace.ts";

/** Moves the order that the operand names, or says why it has to stay. */
export async function moveNamedOrder(
  call: Call,
  { from, to, otherwise }: { from: Folder[]; to: Folder; otherwise: string },
): Promise<Message> {
  const workspace = mailWorkspace(call);
  const { root } = workspace;
  const order = resolveMessage(workspace, call.operands[0], likelyMailbox(call, root));
  const id = messageId(order);
  if (!order.folder.startsWith("orders")) {
    throw usageError(`${id} is a message, not an order; "coord show ${id}" shows what can be done`);
  }
  requireOwner(
    order,
    identityOf(call, root, { flag: "repo", movesMail: true, likely: order.mailbox }),
    "repo",
  );
  const moved = await moveOrder(root, order, { from, to, now: Date.now() });
  if (moved) return { ...order, ...moved };
  throw new CoordError(`order ${id} ${otherwise}; "coord order list" shows the queue`);
}
