import { asCoordError, type CoordError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { kindOf, type Message } from "../../mailbox/message.ts";
import { BROADCAST } from "../../mailbox/names.ts";
import { setOrigin } from "../../mailbox/write/origin.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Acting } from "../who/actor.ts";

/**
 * Hands a mailbox its mail: claims it, then lets `show` write the mail out, then marks seen the
 * broadcasts and archives the acknowledgements that `show` says it wrote whole.
 */
export async function receive(
  { root }: Workspace,
  { mailbox, repository, otherOwner }: Acting,
  show: (openFailure?: CoordError) => Message[],
): Promise<void> {
  if (otherOwner !== undefined) return void show();
  let openFailure: CoordError | undefined;
  try {
    if (repository) setOrigin(root, repository);
  } catch (thrown) {
    openFailure = asCoordError(thrown);
  }
  const shown = show(openFailure);
  if (openFailure) throw openFailure;
  const broadcasts = shown.filter((message) => message.mailbox === BROADCAST);
  const acknowledgements = shown.filter((one) =>
    one.mailbox === mailbox && kindOf(one) === "acknowledgement"
  );
  // The writers are loaded only now, since most sessions start with nothing to mark or archive.
  if (broadcasts.length > 0) {
    const { markSeen } = await import("../../mailbox/write/mark_seen.ts");
    await markSeen(root, mailbox, broadcasts.map(({ file }) => file));
  }
  if (acknowledgements.length > 0) {
    const { lockMailbox, move } = await import("../../mailbox/write/move.ts");
    using _lock = await lockMailbox(root, mailbox, 5 * SECOND);
    for (const message of acknowledgements) move(root, message, "archive");
  }
}
