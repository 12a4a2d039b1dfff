// What the person can do about work that has not landed: accept it as it is, or send it back.

import { messageId } from "../../mailbox/id.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import { readNames } from "../../mailbox/root.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { record } from "../../workspace/state/record_acts.ts";
import { postNotice } from "../send/notice.ts";
import type { Attended } from "../who/consent.ts";
import { resolveMessage } from "../who/resolve.ts";
import { requirePerson } from "../who/rights.ts";
import { approve } from "./approve.ts";
import { type GuardedWorkspace, lockThreads } from "./lock_threads.ts";
import { reopen } from "./reopen.ts";

/**
 * Records that the person no longer wants to see some work, or with `isAccepted` false that they do
 * again.
 */
export async function acceptWork(
  workspace: GuardedWorkspace,
  reference: string,
  isAccepted: boolean = true,
): Promise<void> {
  requirePerson(workspace, "approve");
  const request = resolveMessage(workspace, reference);
  using _mail = await lockThreads(workspace, [request]);
  const event = isAccepted ? "accepted" : "unaccepted";
  record(workspace, [{ event, message: messageId(request), to: request.mailbox }]);
}

/**
 * Reopens the request, and approves it again with the person's words. Its asker is told, in fixed
 * words.
 */
export async function sendBack(
  workspace: Attended,
  reference: string,
  words: string,
): Promise<void> {
  requirePerson(workspace, "approve");
  await reopen(workspace, undefined, [reference]);
  const request = await approve(workspace, undefined, { reference, note: words });
  const asker = readNames(workspace.root).find(request.header.from);
  if (asker === undefined || asker === HUMAN) return;
  const id = messageId(request);
  using _lock = await lockMail(workspace.root);
  postNotice(workspace, asker, {
    subject: "Auto: the work for your request was sent back",
    body:
      `The person has sent ${id} back to its agent, so its earlier answer no longer counts. "coord wait ${id}" waits for the next.`,
  });
}
