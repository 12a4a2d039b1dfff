import { usageError } from "../../core/errors.ts";
import { findMessages } from "../../mailbox/find.ts";
import type { ScanOptions } from "../../mailbox/inboxes.ts";
import type { Message } from "../../mailbox/message.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import type { Circumstances } from "../../questions/events.ts";
import { circumstancesOf, readAllMail } from "../../questions/from_history.ts";
import type { MailStatus } from "../../questions/status.ts";
import {
  type ProgressOptions,
  requireRoot,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { resolveMessage } from "../who/resolve.ts";

/** A message in a conversation. */
export interface ThreadMessage extends Message {
  /** True when only its `Re:` subject ties it to an earlier message. */
  guessed: boolean;
}

/** The result of {@link thread}. */
export interface Conversation {
  /** Oldest first. */
  messages: ThreadMessage[];
  /** What could not be read, and may hold more of it. */
  skipped: Skipped[];
}

export interface ConversationStatuses {
  /** Oldest first. */
  statuses: MailStatus[];
  skipped: Skipped[];
}

/**
 * The conversation around a reference. If that is not a whole id, `resolve` finds the message or
 * throws.
 */
function threadAround(
  root: string,
  reference: string,
  options: ScanOptions & Circumstances,
  resolve: () => Message,
): ConversationStatuses {
  const { threads, gaps } = readAllMail(root, options);
  const start = threads.find(reference) ?? resolve();
  return { statuses: threads.conversationOf(start).map(threads.statusOf), skipped: gaps };
}

/**
 * The conversation around a message, through every mailbox and archive. It changes nothing.
 * `reference` is an id, a unique start of one, a file name or a path.
 */
export function thread(root: string, reference: string, options: ScanOptions): Conversation {
  const { statuses, skipped } = threadAround(root, reference, options, () => {
    const [found] = findMessages(root, [reference], options);
    if (found) return found;
    throw usageError(`no message has the id or file name "${reference}"`, "search for it");
  });
  return {
    messages: statuses.map(({ message, guessed = false }) => ({ ...message, guessed })),
    skipped,
  };
}

/** Like `thread`, but a draft's id also leads to the message that the draft is about. */
export function showThread(
  workspace: Workspace,
  actor: Actor,
  { reference, onProgress }: ProgressOptions & { reference: string },
): ConversationStatuses {
  requireRoot(workspace);
  const options = { ...scanOptionsOf(workspace, { onProgress }), ...circumstancesOf(workspace) };
  const found = threadAround(
    workspace.root,
    reference,
    options,
    () => resolveMessage(workspace, reference, actor),
  );
  warnOfGaps(workspace, found.skipped);
  return found;
}
