import { decodeText } from "../../core/decode.ts";
import { encodeLike } from "../../core/encode_like.ts";
import { attempt, failure, failureAfter } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { readBytes } from "../../core/files.ts";
import { orNull } from "../../core/measured.ts";
import { forwardedName } from "../../mailbox/forwards.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  type Address,
  archiveOf,
  isOrder,
  isPending,
  MAX_MESSAGE_BYTES,
  type Message,
  pathOf,
  readBody,
} from "../../mailbox/message.ts";
import { withFields } from "../../mailbox/render.ts";
import { addressName } from "../../mailbox/root.ts";
import { deliver } from "../../mailbox/write/deliver.ts";
import { move } from "../../mailbox/write/move.ts";
import type { Threads } from "../../questions/threads.ts";
import { record } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { replyKeys } from "../send/letter.ts";

// Moving a message to another mailbox. The caller locks the mail.

export interface Forwarded {
  original: Message;
  copy: Address;
  /** An earlier forward had delivered the copy already, and this one only finished it. */
  wasDelivered: boolean;
}

function copyContent(
  root: string,
  original: Message,
  to: string,
  followedUp?: Address,
): Uint8Array {
  const path = pathOf(root, original);
  const whole = attempt(`forward ${path}`, () => readBytes(path, MAX_MESSAGE_BYTES));
  if (!whole?.whole) {
    const problem = whole ? "it is over 1 MiB" : "its name is not UTF-8";
    throw failure(`cannot forward ${path}: ${problem}`, "move the file yourself");
  }
  const text = withFields(decodeText(whole.bytes), {
    to: addressName(root, to),
    hop: replyKeys(readable(original)).hop,
    "forwarded-from": original.mailbox,
    "forwarded-id": messageId(original),
    ...followedUp && { "in-reply-to": messageId(followedUp) },
  });
  return encodeLike(whole.bytes, text);
}

function hasSameBody(root: string, original: Message, copy: Message): boolean {
  const [ours, theirs] = [original, copy].map((one) => orNull(readBody(root, one))?.text);
  // A body that cannot be read counts as equal, since its reader may just have archived it.
  return theirs === undefined || ours === undefined || ours === theirs;
}

/**
 * Delivers the copy, passes its follow-ups on, and archives the original last. So after a crash the
 * original is still pending, and the same call finishes the rest.
 */
export function passOn(
  workspace: Workspace,
  threads: Threads,
  original: Message,
  to: string,
  followedUp?: Address,
): Forwarded {
  const { root } = workspace;
  const id = messageId(original);
  const earlier = threads.forwardOf(original);
  if (earlier && !hasSameBody(root, original, earlier)) {
    throw failure(
      `another message with the name of ${pathOf(root, original)} was forwarded before`,
      "rename this one",
    );
  }
  const folder = isOrder(original) ? "orders" : "inbox";
  const copy = earlier ?? { mailbox: to, folder, file: forwardedName(original) };
  if (!earlier) deliver(workspace, copy, copyContent(root, original, to, followedUp));
  const act = { message: id, from: original.mailbox, to: copy.mailbox, delivered: messageId(copy) };
  try {
    for (const one of threads.everyFollowUpOf(original)) {
      const isLeft = isPending(one) || !threads.forwardOf(one);
      if (isLeft && !threads.isRetracted(one)) passOn(workspace, threads, one, act.to, copy);
    }
    const putOnRecord = (): void => record(workspace, [{ event: "forwarded", ...act }], !!earlier);
    // The older shell scripts take no lock, and may have archived the message at this moment.
    if (!isPending(original) || !move(root, original, archiveOf(original), putOnRecord)) {
      putOnRecord();
    }
  } catch (error) {
    if (followedUp) throw error;
    throw failureAfter(
      `${id} was delivered to ${act.to} as ${act.delivered}`,
      error,
      `"coord forward ${id} --to ${
        shellWord(act.to)
      }" archives the original, and sends no second copy`,
    );
  }
  return { original, copy, wasDelivered: earlier !== undefined };
}
