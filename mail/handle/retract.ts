import { failure, usageError } from "../../core/errors.ts";
import { latestForwards } from "../../mailbox/forwards.ts";
import { readable } from "../../mailbox/gaps.ts";
import { PENDING_FOLDERS } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Address, isOrder, type Message } from "../../mailbox/message.ts";
import { lockMailbox, move } from "../../mailbox/write/move.ts";
import { moveOrder } from "../../mailbox/write/move_order.ts";
import type { Workspace } from "../../state/workspace.ts";
import { recording } from "../record_moves.ts";
import type { Actor } from "../who/actor.ts";
import { identify, isSender } from "../who/identify.ts";
import { resolveMessage } from "../who/resolve.ts";
import { passAllOn } from "./forward.ts";

/** Undefined when it is no longer pending. */
async function takeBack(workspace: Workspace, message: Message): Promise<Address | undefined> {
  const { root, clock } = workspace;
  const record = recording(workspace, "retracted");
  if (isOrder(message)) {
    return moveOrder(root, message, {
      from: ["orders"],
      to: "orders/archive",
      now: clock(),
      record,
    });
  }
  if (message.folder !== "inbox") return undefined;
  using _lock = await lockMailbox(root, message.mailbox);
  return move(root, message, "archive", record);
}

/** Moves the actor's own pending message, order or broadcast to the archive. */
export async function retract(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): Promise<Message> {
  const { root } = workspace;
  const now = workspace.clock();
  const named = resolveMessage(workspace, reference);
  const [message] = latestForwards(root, [named], now).map(readable);
  const { mailbox } = identify(workspace, actor, { mayBeNew: true, changesMail: true });
  const id = messageId(message);
  if (!isSender(workspace, mailbox, message)) {
    throw usageError(`${id} was not sent by ${mailbox}`, "only its sender can retract it");
  }
  // A forward that was interrupted has left the original pending too.
  if (message !== named && PENDING_FOLDERS.includes(named.folder)) {
    await passAllOn(workspace, [named], message.mailbox);
  }
  if (await takeBack(workspace, message)) return message;
  const [latest] = latestForwards(root, [message], now);
  throw latest === message
    ? failure(`${id} was handled or retracted already`, "send a correction instead")
    : failure(
      `${id} was forwarded to ${latest.mailbox} already`,
      `"coord retract ${messageId(latest)}" takes that back`,
    );
}
