import {
  attempt,
  attemptRead,
  type CoordError,
  despite,
  failure,
  usageError,
} from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { readExcerpt, statTarget } from "../../core/files.ts";
import { orNull } from "../../core/measured.ts";
import { letSignalsIn } from "../../core/time.ts";
import { findForwards, forwardedName } from "../../mailbox/forwards.ts";
import { GapError, readable } from "../../mailbox/gaps.ts";
import { HANDLED_FOLDERS } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  type Address,
  isOrder,
  MAX_MESSAGE_BYTES,
  type Message,
  pathOf,
  readBody,
} from "../../mailbox/message.ts";
import { withFields } from "../../mailbox/render.ts";
import { readNames } from "../../mailbox/root.ts";
import { deliver } from "../../mailbox/write/deliver.ts";
import { lockMailbox, move } from "../../mailbox/write/move.ts";
import { knownLog, lastMoves } from "../../state/read_log.ts";
import type { Workspace } from "../../state/workspace.ts";
import { recordMoves } from "../record_moves.ts";
import { addresseeOf, replyKeys, warnIfUnattended } from "../send/letter.ts";
import type { Actor } from "../who/actor.ts";
import { existingMailbox, isSender } from "../who/identify.ts";
import { notACopy, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents } from "../who/rights.ts";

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
    hop: replyKeys(readable(original)).hop,
    "forwarded-from": original.mailbox,
    "forwarded-id": messageId(original),
  });
}

function hasSameBody(root: string, original: Message, copy: Message): boolean {
  const [ours, theirs] = [original, copy].map((one) => orNull(readBody(root, one))?.text);
  // The copy's reader may be archiving it this instant.
  return theirs === undefined || ours === undefined || ours === theirs;
}

function handledError(workspace: Workspace, id: string, copy?: Message): CoordError {
  if (copy) {
    return failure(
      `${id} was forwarded to ${copy.mailbox} already`,
      `it is ${messageId(copy)} there`,
    );
  }
  return lastMoves(knownLog(workspace)).get(id) === "retracted"
    ? failure(`${id} was retracted already`, "its sender no longer waits for it")
    : failure(`${id} was handled already`, `"coord reopen ${id}" brings it back`);
}

/** Delivers the copy, then archives the original. After a crash between the two, a retry only archives. */
function passOn(workspace: Workspace, original: Message, to: string, earlier?: Message): Forwarded {
  const { root } = workspace;
  const id = messageId(original);
  const path = pathOf(root, original);
  if (
    HANDLED_FOLDERS.includes(original.folder) || !attemptRead(path, () => statTarget(path))
  ) {
    throw handledError(workspace, id, earlier);
  }
  if (earlier && !hasSameBody(root, original, earlier)) {
    throw failure(
      `another message with the name of ${path} was forwarded before`,
      "rename this one",
    );
  }
  const folder = isOrder(original) ? "orders" : "inbox";
  const copy = earlier ?? { mailbox: to, folder, file: forwardedName(original) };
  if (!earlier) deliver(workspace, copy, copyText(root, original, to));
  const act = { message: id, from: original.mailbox, to: copy.mailbox, delivered: messageId(copy) };
  try {
    const record = (): void => recordMoves(workspace, [{ event: "forwarded", ...act }], !!earlier);
    // The shell engine takes no lock, and may have archived it this instant.
    if (!move(root, original, isOrder(original) ? "orders/archive" : "archive", record)) record();
  } catch (error) {
    throw despite(
      `${id} was delivered to ${act.to} as ${act.delivered}`,
      error,
      `"coord forward ${id} --to ${
        shellWord(act.to)
      }" archives the original, and sends no second copy`,
    );
  }
  return { original, copy, wasDelivered: earlier !== undefined };
}

/** Forwards messages of one mailbox, in their order. */
export async function passAllOn(
  workspace: Workspace,
  originals: Message[],
  to: string,
): Promise<Forwarded[]> {
  if (originals.length === 0) return [];
  using _lock = await lockMailbox(workspace.root, originals[0].mailbox);
  const { copies, gap } = findForwards(workspace.root, originals, workspace.clock());
  if (gap) {
    throw new GapError({ ...gap, path: `cannot rule out an earlier forward to ${gap.path}` });
  }
  const forwarded: Forwarded[] = [];
  for (const original of originals) {
    if (forwarded.length > 0) await letSignalsIn();
    forwarded.push(passOn(workspace, original, to, copies.get(messageId(original))));
  }
  warnIfUnattended(workspace, forwarded[0].copy.mailbox, "forwarded");
  return forwarded;
}

/** Moves a message's debt to another mailbox. Its sender, text and age go with it. */
export async function forward(
  workspace: Workspace,
  actor: Actor | undefined,
  request: { reference: string; to: string },
): Promise<Forwarded> {
  refuseAgents(workspace, "forward");
  const [original] = resolveAddressed(workspace, [request.reference], actor).map(notACopy);
  const id = messageId(original);
  // No mailbox is created for it, since a mistyped name is what a forward mends.
  const to = addresseeOf(workspace, existingMailbox(readNames(workspace.root), request.to));
  if (to === original.mailbox) {
    throw usageError(`${id} is in ${to} already`, "name another mailbox");
  }
  if (isSender(workspace, to, original)) {
    throw usageError(`${id} came from ${to}`, "reply to it instead");
  }
  return (await passAllOn(workspace, [original], to))[0];
}
