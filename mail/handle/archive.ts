import { attemptRead } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  type Address,
  archiveOf,
  isOrder,
  isPending,
  isRequest,
  type Message,
  pathOf,
} from "../../mailbox/message.ts";
import { isOneMessage } from "../../mailbox/sync/twins.ts";
import { type Move, move } from "../../mailbox/write/move.ts";
import { idList } from "../../questions/events.ts";
import type { Threads } from "../../questions/threads.ts";
import { record } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";

// The moves that end a request, and that reopen it. Their caller locks the mail.

export function archiveFollowUps({ root }: Workspace, threads: Threads, request: Message): void {
  for (const one of threads.everyFollowUpOf(request).filter(isPending)) move(root, one, "archive");
}

/**
 * Archives a message and its follow-ups. The message is moved first, so that a crash cannot leave
 * it open without them.
 */
export function archiveWithFollowUps(
  workspace: Workspace,
  threads: Threads,
  message: Message,
  putOnRecord?: (begun: Move) => void,
): Address | undefined {
  const moved = isPending(message)
    ? move(workspace.root, message, archiveOf(message), putOnRecord)
    : undefined;
  archiveFollowUps(workspace, threads, message);
  return moved;
}

/**
 * Moves a message and its follow-ups out of the archive, and logs that its earlier answers no
 * longer count. Returns undefined if it is not in the archive.
 */
export function unarchive(
  workspace: Workspace,
  threads: Threads,
  message: Message,
): Address | undefined {
  const { root } = workspace;
  const followUps = isRequest(message) ? threads.threadOf(message).followUps : [];
  for (const one of followUps.filter((one) => !isRequest(one))) {
    const archived = archivedName(root, one);
    if (archived) move(root, archived, "inbox");
  }
  const archived = archivedName(root, message);
  const after = idList(threads.repliesToSetAside(message));
  const folder = isOrder(message) ? "orders" : "inbox";
  return archived && move(root, archived, folder, recording(workspace, "reopened", after));
}

/** Where a message lies in the archive. After an interrupted move, a pending one lies there too. */
function archivedName(root: string, message: Message): Address | undefined {
  if (!isPending(message)) return message;
  const other = { ...message, folder: archiveOf(message) };
  const path = pathOf(root, other);
  return attemptRead(path, () => isOneMessage(pathOf(root, message), path)) ? other : undefined;
}

/** Returns the callback with which `move` writes this event to the log. */
export function recording(
  workspace: Workspace,
  event: "closed" | "retracted" | "reopened",
  after?: string,
): (begun: Move) => void {
  return ({ source, isResumed }) =>
    record(
      workspace,
      [{ event, message: messageId(source), to: source.mailbox, after }],
      isResumed,
    );
}
