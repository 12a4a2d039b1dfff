import { usageError } from "../core/errors.ts";
import { actingIn } from "../mail/who/actor.ts";
import { eachInbox } from "../mailbox/inboxes.ts";
import { HUMAN, withPersonsMailbox } from "../mailbox/kinds.ts";
import { isDebt } from "../mailbox/message.ts";
import { isReserved } from "../mailbox/names.ts";
import { requireRoot, type Workspace } from "../workspace/workspace.ts";

/**
 * The number of replies that one mailbox owes, or that all do. Undefined if any part cannot be
 * read, since the sum would be too low.
 */
export function totalDebt(workspace: Workspace, mailbox?: string): number | undefined {
  if (mailbox !== undefined && isReserved(mailbox) && mailbox !== HUMAN) {
    throw usageError(`"${mailbox}" is reserved`, "name a mailbox");
  }
  try {
    const names = requireRoot(workspace);
    const chosen = withPersonsMailbox(names.all).filter((name) =>
      mailbox === undefined || names.same(name, mailbox)
    );
    if (mailbox !== undefined && chosen.length === 0) return undefined;
    let debt = 0;
    for (
      const { messages, away, failure } of eachInbox(workspace.root, chosen, { threads: true })
    ) {
      if (failure || away.length > 0) return undefined;
      debt += messages.filter(isDebt).length;
    }
    return debt;
  } catch {
    return undefined;
  }
}

/**
 * The number of replies owed by the repository around a folder. It is 0 outside a repository, or in
 * one without a mailbox.
 */
export function repositoryDebt(workspace: Workspace, folder: string): number | undefined {
  try {
    const names = requireRoot(workspace);
    const acting = actingIn(workspace, folder, names);
    const hasMailbox = acting && acting.otherOwner === undefined && names.find(acting.mailbox);
    return hasMailbox ? totalDebt(workspace, acting.mailbox) : 0;
  } catch {
    return undefined;
  }
}
