import { usageError } from "../core/errors.ts";
import { isSameFile } from "../core/files.ts";
import { latestForward } from "../mailbox/forwards.ts";
import { messageId } from "../mailbox/id.ts";
import { isOrder, type Message, pathOf } from "../mailbox/message.ts";
import { readRetirement, retiredError } from "../mailbox/standing.ts";
import { move } from "../mailbox/write/move.ts";
import type { Workspace } from "../state/workspace.ts";
import type { Actor } from "./actor.ts";
import { recordMoves } from "./record_moves.ts";
import { resolveAddressed } from "./resolve.ts";

export interface Reopened {
  reopened: Message[];
  /** Those that were in their inbox already. */
  pending: Message[];
}

function requireReopenable({ root, clock }: Workspace, message: Message): void {
  const id = messageId(message);
  if (isOrder(message)) {
    throw usageError(`${id} is an order`, `send it again with "coord order send"`);
  }
  if (readRetirement(root, message.mailbox)) throw retiredError(root, message.mailbox);
  const latest = latestForward(root, message, clock());
  if (latest === message || message.folder === "inbox") return;
  throw usageError(
    `${id} was forwarded to ${latest.mailbox}, and would be owed twice`,
    `use ${messageId(latest)} instead`,
  );
}

/** Moves messages from the archive back to the inbox. Nothing moves unless every reference is right. */
export function reopen(
  workspace: Workspace,
  actor: Actor | undefined,
  references: string[],
): Reopened {
  const { root } = workspace;
  const found = references.map((reference) => resolveAddressed(workspace, reference, actor));
  for (const message of found) requireReopenable(workspace, message);
  const outcome: Reopened = { reopened: [], pending: [] };
  for (const message of new Map(found.map((one) => [messageId(one), one])).values()) {
    const archived = { ...message, folder: "archive" as const };
    // Under both names, it is one whose move was interrupted.
    const isArchived = message.folder === "archive" ||
      isSameFile(pathOf(root, message), pathOf(root, archived));
    if (isArchived && move(root, archived, "inbox")) {
      recordMoves(workspace, [{
        event: "reopened",
        message: messageId(message),
        to: message.mailbox,
      }]);
      outcome.reopened.push({ ...message, folder: "inbox" });
    } else outcome.pending.push(message);
  }
  return outcome;
}
