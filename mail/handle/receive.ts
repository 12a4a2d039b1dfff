import { asCoordError, type CoordError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { isBroadcast } from "../../mailbox/kinds.ts";
import { kindOf, type Message } from "../../mailbox/message.ts";
import { markSeen } from "../../mailbox/write/mark_seen.ts";
import { lockMail, move } from "../../mailbox/write/move.ts";
import { joinMachines } from "../../workspace/machine.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { claimMailbox } from "../mailboxes/claim.ts";
import type { Acting } from "../who/actor.ts";
import { isHome } from "../who/identify.ts";

/**
 * `coord inbox --deliver`. It claims the mailbox, and calls `show`, which prints the mail and
 * returns the messages that it printed whole. Of those, broadcasts are marked as seen, and
 * acknowledgements are archived.
 */
export async function receive(
  workspace: Workspace,
  acting: Acting,
  show: (openFailure?: CoordError) => Message[],
): Promise<void> {
  const { mailbox, repository, otherOwner, doubt } = acting;
  if (otherOwner !== undefined || doubt || (repository && isHome(workspace, acting))) {
    return void show();
  }
  const { root } = workspace;
  let openFailure: CoordError | undefined;
  try {
    if (repository) claimMailbox(workspace, repository);
  } catch (thrown) {
    openFailure = asCoordError(thrown);
  }
  const shown = show(openFailure);
  if (openFailure) throw openFailure;
  const broadcasts = shown.filter(isBroadcast);
  const acknowledgements = shown.filter((one) =>
    one.mailbox === mailbox && kindOf(one) === "acknowledgement"
  );
  if (broadcasts.length > 0) {
    const machine = workspace.isSynced ? joinMachines(workspace)?.name : undefined;
    await markSeen({ root, machine }, mailbox, broadcasts.map(({ file }) => file));
  }
  if (acknowledgements.length > 0) {
    using _lock = await lockMail(root, { patience: 5 * SECOND });
    for (const message of acknowledgements) move(root, message, "archive");
  }
}
