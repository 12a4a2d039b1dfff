// Decides whose mail is held. In doubt it holds, since releasing costs the person one key, and
// sending cannot be undone.

import { asCoordError, usageError } from "../../core/errors.ts";
import { didYouMean } from "../../core/nearest.ts";
import { MailboxNames } from "../../mailbox/names.ts";
import { lineOfSuccessors } from "../../mailbox/retirement.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import type { SettingsSource, Workspace } from "../workspace.ts";
import { readSettingsText } from "./file.ts";
import { readSettings } from "./settings.ts";

const ANY_CASE = new MailboxNames([], true);

/** Whether settings that cannot be understood may mean to hold something. */
function mentionsHold({ path }: SettingsSource): boolean {
  try {
    return path !== undefined && /^[^#\n]*hold/im.test(readSettingsText(path) ?? "");
  } catch {
    return true;
  }
}

/** The `hold` setting. It throws if the settings are invalid, and may mean to hold something. */
function readHold({ settings }: Workspace): string[] {
  try {
    return readSettings(settings).hold;
  } catch (thrown) {
    if (mentionsHold(settings)) throw thrown;
    return [];
  }
}

/** Whether `hold` lists any of some mailboxes, or one that it has succeeded. */
export function holdLists(workspace: Workspace, mailboxes: (string | undefined)[]): boolean {
  return readHold(workspace).some((listed) =>
    listed === "*" ||
    lineOfSuccessors(workspace.root, listed).some((name) =>
      mailboxes.some((mailbox) => ANY_CASE.same(name, mailbox))
    )
  );
}

/**
 * Whether mail from any of some mailboxes is held. A `hold` that cannot be understood holds
 * everything.
 */
export function holdsAny(workspace: Workspace, mailboxes: (string | undefined)[]): boolean {
  try {
    const hold = readHold(workspace);
    if (hold.length === 0) return false;
    if (holdLists(workspace, mailboxes)) return true;
    const names = new MailboxNames(listMailboxes(workspace.root), true);
    const stranger = hold.find((listed) => names.find(listed) === undefined);
    if (stranger === undefined) return false;
    throw usageError(
      `hold lists "${stranger}", which is no mailbox`,
      didYouMean(stranger, names.all, "write mailboxes' names in brackets, such as [api, web]"),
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
