import { attempt, failure, usageError } from "../core/errors.ts";
import { readExcerpt, statTarget } from "../core/files.ts";
import { findForward, forwardedName } from "../mailbox/forwards.ts";
import { withFields } from "../mailbox/front_matter.ts";
import { PENDING_FOLDERS } from "../mailbox/history.ts";
import { messageId } from "../mailbox/id.ts";
import {
  type Address,
  isOrder,
  MAX_MESSAGE_BYTES,
  type Message,
  pathOf,
} from "../mailbox/message.ts";
import { readNames } from "../mailbox/root.ts";
import { lockInbox } from "../mailbox/write/claim.ts";
import { deliver } from "../mailbox/write/deliver.ts";
import { move } from "../mailbox/write/move.ts";
import { recordActs } from "../state/audit.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Actor, existingMailbox, isSender } from "./actor.ts";
import { addresseeOf, warnIfUnattended } from "./letter.ts";
import { replyKeys } from "./reply.ts";
import { resolveAddressed } from "./resolve.ts";

export interface Forwarded {
  original: Message;
  copy: Address;
  /** An earlier forward had delivered the copy already, and this one only finished it. */
  wasDelivered: boolean;
}

function copyText(root: string, original: Message, to: string): string {
  const path = pathOf(root, original);
  const whole = attempt(`forward ${path}`, () => readExcerpt(path, MAX_MESSAGE_BYTES));
  if (!whole?.whole) {
    const problem = whole ? "it is over 1 MiB" : "its name is not UTF-8";
    throw failure(`cannot forward ${path}: ${problem}`, "move the file yourself");
  }
  return withFields(whole.text, {
    to,
    hop: replyKeys(original).hop,
    "forwarded-from": original.mailbox,
    "forwarded-id": messageId(original),
  });
}

/** Delivers the copy, then archives the original. After a crash between the two, a retry only archives. */
export async function passOn(
  workspace: Workspace,
  original: Message,
  to: string,
): Promise<Forwarded> {
  const [{ root, clock }, id] = [workspace, messageId(original)];
  using _lock = await lockInbox(root, original.mailbox);
  const earlier = findForward(root, original, clock());
  const isPending = PENDING_FOLDERS.includes(original.folder) && statTarget(pathOf(root, original));
  if (!isPending) {
    throw earlier
      ? failure(
        `${id} was forwarded to ${earlier.mailbox} already`,
        `it is ${messageId(earlier)} there`,
      )
      : failure(`${id} was handled already`, `"coord reopen ${id}" brings it back`);
  }
  const folder = isOrder(original) ? "orders" : "inbox";
  const copy = earlier ?? { mailbox: to, folder, file: forwardedName(original) };
  if (!earlier) deliver(root, copy, copyText(root, original, to));
  move(root, original, isOrder(original) ? "orders/archive" : "archive");
  recordActs(workspace, [
    {
      event: "forwarded",
      message: id,
      from: original.mailbox,
      to: copy.mailbox,
      delivered: messageId(copy),
    },
  ]);
  return { original, copy, wasDelivered: earlier !== undefined };
}

/** Moves a message's debt to another mailbox. Its sender, text and age go with it. */
export async function forward(
  workspace: Workspace,
  actor: Actor | undefined,
  request: { reference: string; to: string },
): Promise<Forwarded> {
  const original = resolveAddressed(workspace, request.reference, actor);
  const id = messageId(original);
  // No mailbox is created for it, since a mistyped name is what a forward mends.
  const to = addresseeOf(workspace, existingMailbox(readNames(workspace.root), request.to));
  if (to === original.mailbox) {
    throw usageError(`${id} is in ${to} already`, "name another mailbox");
  }
  if (isSender(workspace, to, original)) {
    throw usageError(`${id} came from ${to}`, "reply to it instead");
  }
  const forwarded = await passOn(workspace, original, to);
  warnIfUnattended(workspace, forwarded.copy.mailbox, "forwarded");
  return forwarded;
}
