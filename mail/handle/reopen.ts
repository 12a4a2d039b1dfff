import { asCoordError, attemptRead, usageError } from "../../core/errors.ts";
import { isSameFile } from "../../core/files.ts";
import { letSignalsIn } from "../../core/time.ts";
import { latestForwards } from "../../mailbox/forwards.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Address, isOrder, type Message, pathOf } from "../../mailbox/message.ts";
import { readRetirement, retiredError } from "../../mailbox/retirement.ts";
import { lockMailbox, move } from "../../mailbox/write/move.ts";
import type { Workspace } from "../../state/workspace.ts";
import { recording } from "../record_moves.ts";
import type { Actor } from "../who/actor.ts";
import { resolveAddressed } from "../who/resolve.ts";

export interface Reopened {
  reopened: Message[];
  /** Those that were in their inbox already. */
  pending: Message[];
  /** How many could not be moved. Each had its warning. */
  failures: number;
}

function requireReopenable({ root, clock }: Workspace, messages: Message[]): void {
  for (const message of messages) {
    if (isOrder(message)) {
      throw usageError(`${messageId(message)} is an order`, `send it anew with "coord order send"`);
    }
    if (readRetirement(root, message.mailbox)) throw retiredError(root, message.mailbox);
  }
  const archived = messages.filter(({ folder }) => folder === "archive");
  for (const [i, latest] of latestForwards(root, archived, clock()).entries()) {
    if (latest === archived[i]) continue;
    throw usageError(
      `${messageId(archived[i])} was forwarded to ${latest.mailbox}, and would be owed twice`,
      `use ${messageId(latest)} instead`,
    );
  }
}

/** A pending message's other name, which a move that was interrupted has left in the archive. */
function archivedTwin(root: string, message: Message): Address | undefined {
  const twin = { ...message, folder: "archive" as const };
  const path = pathOf(root, twin);
  return attemptRead(path, () => isSameFile(pathOf(root, message), path)) ? twin : undefined;
}

/**
 * Moves messages from the archive back to the inbox. Nothing moves unless every reference is right.
 * A person needs no actor. An agent that names none acts as the repository around its folder.
 */
export async function reopen(
  workspace: Workspace,
  actor: Actor | undefined,
  references: string[],
  workingFolder: () => string = () => "/",
): Promise<Reopened> {
  const { root, agentMarker } = workspace;
  if (agentMarker) actor ??= { folder: workingFolder() };
  const messages = resolveAddressed(workspace, references, actor);
  requireReopenable(workspace, messages);
  const outcome: Reopened = { reopened: [], pending: [], failures: 0 };
  for (const [i, message] of messages.entries()) {
    if (i > 0) await letSignalsIn();
    try {
      using _lock = await lockMailbox(root, message.mailbox);
      const archived = message.folder === "archive" ? message : archivedTwin(root, message);
      const moved = archived && move(root, archived, "inbox", recording(workspace, "reopened"));
      if (moved) outcome.reopened.push({ ...message, ...moved });
      else outcome.pending.push(message);
    } catch (error) {
      if (messages.length === 1) throw error;
      workspace.warn(asCoordError(error));
      outcome.failures++;
    }
  }
  return outcome;
}
