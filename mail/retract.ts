import { failure, usageError } from "../core/errors.ts";
import { latestForwards } from "../mailbox/forwards.ts";
import { readable } from "../mailbox/gaps.ts";
import { messageId } from "../mailbox/id.ts";
import { isOrder, type Message } from "../mailbox/message.ts";
import { lockMailbox, move } from "../mailbox/write/move.ts";
import { moveOrder, type OrderMove } from "../mailbox/write/move_order.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Actor, identify, isSender } from "./actor.ts";
import { recording } from "./record_moves.ts";
import { resolveMessage } from "./resolve.ts";

/** Moves the actor's own pending message, order or broadcast to the archive. */
export async function retract(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): Promise<Message> {
  const [{ root }, now] = [workspace, workspace.clock()];
  const [message] = latestForwards(root, [resolveMessage(workspace, reference)], now).map(readable);
  const { mailbox } = identify(workspace, actor, { mayBeNew: true, changesMail: true });
  const id = messageId(message);
  if (!isSender(workspace, mailbox, message)) {
    throw usageError(`${id} was not sent by ${mailbox}`, "only its sender can retract it");
  }
  const record = recording(workspace, "retracted");
  if (isOrder(message)) {
    const queues: OrderMove = { from: ["orders"], to: "orders/archive", now, record };
    if (await moveOrder(root, message, queues)) return message;
  } else if (message.folder === "inbox") {
    using _lock = await lockMailbox(root, message.mailbox);
    if (move(root, message, "archive", record)) return message;
  }
  throw failure(`${id} was handled or retracted already`, "send a correction instead");
}
