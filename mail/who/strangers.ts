// A stranger is a clone that the user only looks at, such as one under ~/Downloads. It must not get
// a mailbox, or see any mail, without the person's word.
import { usageError } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { isWithin, parentOf, realPath } from "../../core/paths.ts";
import { gitPlaceOf, readFolderNames } from "../../mailbox/folder_names.ts";
import { Checkouts } from "../../mailbox/presence.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { mountedFrom } from "../../mailbox/sync/mounts.ts";
import { isSharedRoot } from "../../mailbox/sync/sharing.ts";
import { settingsOrDefaults } from "../../workspace/settings/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Acting, hasItsMailbox } from "./actor.ts";
import { projectAt } from "./identify.ts";

/**
 * Whether a repository is a stranger. It is not if it lies beside a claimed repository, lies under
 * a folder in the `repos` setting, or is the first repository of all.
 */
export function isStranger(workspace: Workspace, acting: Acting): boolean {
  const { root, settings } = workspace;
  if (hasItsMailbox(workspace, acting)) return false;
  const { name, path } = acting.repository!;
  const place = gitPlaceOf(path);
  // Only "coord init --as" stores a name in the git dir, and cloning does not copy it. So the
  // person has named this one.
  if (place && Object.values(readFolderNames(place.gitDir)).includes(name)) return false;

  const checkouts = new Checkouts(workspace);
  const claimed = listMailboxes(root).filter((one) => exists(`${root}/${one}/.origin`)).map((one) =>
    checkouts.of(one)
  );
  // Another machine's claims say nothing of this one's folders.
  const here = isSharedRoot(root) || mountedFrom(path)
    ? claimed.filter((where) => where?.presence !== "unknown")
    : claimed;
  const paths = here.flatMap((where) => where?.path ? [realPath(where.path)] : []);
  return here.length > 0 && !paths.some((other) => parentOf(other) === parentOf(path)) &&
    !settingsOrDefaults(settings).repos.some((folder) => isWithin(path, realPath(folder)));
}

/** Throws if the folder is in a stranger's repository. */
export function refuseStrangers(workspace: Workspace, folder: string): void {
  const here = exists(workspace.root) ? projectAt(workspace, folder) : undefined;
  if (here && isStranger(workspace, here)) {
    throw usageError(
      `${folder} has no mailbox, and lies beside no repository that has`,
      `the person can give it one with "coord init", in a terminal of their own`,
    );
  }
}
