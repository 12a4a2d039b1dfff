import { type CoordError, usageError } from "../core/errors.ts";
import { someOf } from "../core/words.ts";
import { findMessage } from "../mailbox/find.ts";
import { messageId } from "../mailbox/id.ts";
import type { Message } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import { readAudit } from "../state/audit.ts";
import { requireRoot, type Workspace } from "../state/workspace.ts";
import { type Actor, identifyOwner, probableMailbox } from "./actor.ts";

export function idPrefix(reference: string): string {
  if (reference.trim() === "") throw usageError("the id is empty", `"coord digest" shows ids`);
  return reference.toLowerCase().replace(/\.md$/, "");
}

export function ambiguousDraft(reference: string, ids: string[]): CoordError {
  return usageError(`"${reference}" fits several drafts`, `give one of ${someOf(ids, 5)}`);
}

/** The message that an id, a start of one, a file name, a path or a draft's id refers to. */
export function resolveMessage(workspace: Workspace, reference: string, actor?: Actor): Message {
  const prefix = idPrefix(reference);
  requireRoot(workspace);
  const options = {
    now: workspace.clock(),
    prefer: () => actor && probableMailbox(workspace, actor),
  };
  const message = findMessage(workspace.root, reference, options);
  if (message) return message;
  const drafts = new Map(
    readAudit(workspace.state).entries.flatMap(({ draft, message }) =>
      draft?.startsWith(prefix) && message ? [[draft, message]] : []
    ),
  );
  if (drafts.size > 1) throw ambiguousDraft(reference, [...drafts.keys()]);
  const [about] = drafts.values();
  const original = about && findMessage(workspace.root, about, options);
  if (original) return original;
  throw usageError(
    `no message has the id or file name "${reference}"`,
    `"coord inbox" and "coord digest" show ids`,
  );
}

/** Like `resolveMessage`, for what a person may do to anybody's mail. An actor, if given, must own it. */
export function resolveAddressed(workspace: Workspace, reference: string, actor?: Actor): Message {
  const message = resolveMessage(workspace, reference, actor);
  if (message.mailbox === BROADCAST) {
    throw usageError(
      `${messageId(message)} is a broadcast`,
      "give a message that is addressed to a mailbox",
    );
  }
  if (actor) identifyOwner(workspace, actor, message);
  return message;
}
