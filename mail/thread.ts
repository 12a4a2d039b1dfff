import { usageError } from "../core/errors.ts";
import { findMessage } from "../mailbox/find.ts";
import { messageId } from "../mailbox/id.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import type { Message } from "../mailbox/message.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { requireRoot, warnOfGaps, type Watched, type Workspace } from "../state/workspace.ts";
import type { Actor } from "./actor.ts";
import { readConversations, type ThreadMessage } from "./conversations.ts";
import { resolveMessage } from "./resolve.ts";

/** The result of {@link thread}. */
export interface Thread {
  /** Oldest first. */
  messages: ThreadMessage[];
  /** What could not be read, and may hold more of it. */
  skipped: Skipped[];
}

function threadOfFound(
  root: string,
  reference: string,
  options: ScanOptions,
  find: () => Message,
): Thread {
  const { conversations, skipped } = readConversations(root, options);
  const { byId } = conversations;
  const message = byId.get(reference) ?? byId.get(messageId(find()));
  return { messages: message ? conversations.threadOf(message) : [], skipped };
}

/**
 * The conversation around a message, through every mailbox and archive. It changes nothing.
 * `reference` is an id, a unique start of one, a file name or a path.
 */
export function thread(root: string, reference: string, options: ScanOptions): Thread {
  return threadOfFound(root, reference, options, () => {
    const found = findMessage(root, reference, options);
    if (found) return found;
    throw usageError(`no message has the id or file name "${reference}"`, "search for it");
  });
}

/** `thread`, where a draft's id stands for its message too. */
export function showThread(
  workspace: Workspace,
  actor: Actor,
  { reference, onProgress }: Watched & { reference: string },
): Thread {
  requireRoot(workspace);
  const options = { now: workspace.clock(), onProgress };
  const found = threadOfFound(
    workspace.root,
    reference,
    options,
    () => resolveMessage(workspace, reference, actor),
  );
  warnOfGaps(workspace, found.skipped);
  return found;
}
