import { asCoordError } from "../core/errors.ts";
import { readNames } from "../mailbox/root.ts";
import { mayHold, type Workspace } from "../state/workspace.ts";
import { readSettings } from "./settings.ts";

/** Whether `hold` lists any of some mailboxes. Wrong settings hold everything, if they may mean to. */
export function holdsAny(workspace: Workspace, mailboxes: (string | undefined)[]): boolean {
  if (!mayHold(workspace.settings)) return false;
  try {
    const names = readNames(workspace.root);
    return readSettings(workspace.settings).hold.some((listed) =>
      listed === "*" || mailboxes.some((mailbox) => names.same(listed, mailbox))
    );
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    workspace.warn({
      problem: `all mail is held, since the settings are wrong: ${problem}`,
      remedy,
    });
    return true;
  }
}
