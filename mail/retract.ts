import { failure, usageError } from "../core/errors.ts";
import { latestForward } from "../mailbox/forwards.ts";
import { messageId } from "../mailbox/id.ts";
import { isOrder, type Message } from "../mailbox/message.ts";
import { move } from "../mailbox/write/move.ts";
import { moveOrder } from "../mailbox/write/move_order.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Actor, identify, isSender } from "./actor.ts";
import { recordMoves } from "./record_moves.ts";
import { resolveMessage } from "./resolve.ts";

/** Moves the actor's own pending message, order or broadcast to the archive. */
export async function retract(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): Promise<Message> {
  const { root, clock } = workspace;
  const message = latestForward(root, resolveMessage(workspace, reference), clock());
  const { mailbox } = identify(workspace, actor, { mayBeNew: true, changesMail: true });
  const id = messageId(message);
  if (!isSender(workspace, mailbox, message)) {
    throw usageError(`${id} was not sent by ${mailbox}`, "only its sender can retract it");
  }
  const moved = isOrder(message)
    ? await moveOrder(root, message, { from: ["orders"], to: "orders/archive", now: clock() })
    : message.folder === "inbox" && move(root, message, "archive");
  if (!moved) throw failure(`${id} was handled or retracted already`, "send a correction instead");
  recordMoves(workspace, [{ event: "retracted", message: id, to: message.mailbox }]);
  return message;
}
