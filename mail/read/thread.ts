import { usageError } from "../../core/errors.ts";
import { findMessages } from "../../mailbox/find.ts";
import type { ScanOptions } from "../../mailbox/inboxes.ts";
import type { Message } from "../../mailbox/message.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import type { ThreadMessage } from "../../questions/conversations.ts";
import { circumstancesOf, readAllMail } from "../../questions/from_history.ts";
import type { Circumstances, Questions } from "../../questions/status.ts";
import {
  requireRoot,
  walkOf,
  warnOfGaps,
  type Watched,
  type Workspace,
} from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { resolveMessage } from "../who/resolve.ts";
import { type MessageWithBody, withBody } from "./show.ts";

/** The result of {@link thread}. */
export interface Thread {
  /** Oldest first. */
  messages: ThreadMessage[];
  /** What could not be read, and may hold more of it. */
  skipped: Skipped[];
}

export type ThreadWithStates = Thread & Pick<Questions, "statusOf">;

/** `resolve` finds the message unless its whole id does, or says why there is none. */
function threadAround(
  root: string,
  reference: string,
  options: ScanOptions & Circumstances,
  resolve: () => Message,
): ThreadWithStates {
  const { questions, gaps } = readAllMail(root, options);
  const start = questions.find(reference) ?? resolve();
  return { messages: questions.threadOf(start), skipped: gaps, statusOf: questions.statusOf };
}

/**
 * The conversation around a message, through every mailbox and archive. It changes nothing.
 * `reference` is an id, a unique start of one, a file name or a path.
 */
export function thread(root: string, reference: string, options: ScanOptions): Thread {
  const { messages, skipped } = threadAround(root, reference, options, () => {
    const [found] = findMessages(root, [reference], options);
    if (found) return found;
    throw usageError(`no message has the id or file name "${reference}"`, "search for it");
  });
  return { messages, skipped };
}

/** `thread`, where a draft's id stands for its message too. */
export function showThread(
  workspace: Workspace,
  actor: Actor,
  { reference, onProgress }: Watched & { reference: string },
): ThreadWithStates {
  requireRoot(workspace);
  const options = { ...walkOf(workspace, { onProgress }), ...circumstancesOf(workspace) };
  const found = threadAround(
    workspace.root,
    reference,
    options,
    () => resolveMessage(workspace, reference, actor),
  );
  warnOfGaps(workspace, found.skipped);
  return found;
}

export function withBodies(
  root: string,
  { messages, statusOf }: Omit<ThreadWithStates, "skipped">,
): MessageWithBody[] {
  return messages.map((one) => withBody(root, statusOf(one)));
}
