import { asCoordError, usageError } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import { readRetirement, retiredError } from "../../mailbox/retirement.ts";
import { certainStatus, type Reading } from "../../questions/from_history.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { resolveAddressed } from "../who/resolve.ts";
import { unarchive } from "./archive.ts";
import { inBatches } from "./lock_threads.ts";

export interface Reopened {
  reopened: Message[];
  /** The messages that were pending already. */
  pending: Message[];
  /** How many could not be moved. Each had its warning. */
  failures: number;
}

function requireReopenable({ root }: Workspace, mail: Reading, message: Message): void {
  const id = messageId(message);
  if (readRetirement(root, message.mailbox)) throw retiredError(root, message.mailbox);
  if (certainStatus(mail, message).copy === undefined) return;
  const latest = mail.threads.latest(message);
  throw usageError(
    `${id} was forwarded to ${latest.mailbox}, and would be owed twice`,
    `use ${messageId(latest)} instead`,
  );
}

/**
 * Moves messages from the archive back to the inbox or the order queue. Nothing moves unless every
 * reference is right. A person needs no actor. An agent that names none acts as the repository
 * around its folder.
 */
export async function reopen(
  workspace: Workspace,
  actor: Actor | undefined,
  references: string[],
  workingFolder: () => string = () => "/",
): Promise<Reopened> {
  if (workspace.agentMarker) actor ??= { folder: workingFolder() };
  const messages = resolveAddressed(workspace, references, actor);
  const outcome: Reopened = { reopened: [], pending: [], failures: 0 };
  let isChecked = false;
  await inBatches(workspace, messages, (mail, batch) => {
    const { threads } = mail;
    for (const one of isChecked ? batch : messages) {
      requireReopenable(workspace, mail, one);
    }
    isChecked = true;
    for (const message of batch.map((one) => threads.statusOf(one).message)) {
      try {
        const moved = unarchive(workspace, threads, message);
        if (moved) outcome.reopened.push({ ...message, ...moved });
        else outcome.pending.push(message);
      } catch (error) {
        if (messages.length === 1) throw error;
        workspace.warn(asCoordError(error));
        outcome.failures++;
      }
    }
  });
  return outcome;
}
