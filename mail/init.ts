import { asCoordError, type CoordError, failure, usageError } from "../core/errors.ts";
import { statTarget } from "../core/files.ts";
import { findRepository, type Repository, rivalryText } from "../mailbox/repository.ts";
import { claimMailbox, makeRoot } from "../mailbox/write/claim.ts";
import type { Workspace } from "../state/workspace.ts";
import { actingIn } from "./actor.ts";

function claimFolder(workspace: Workspace, folder: string): Repository {
  if (!statTarget(folder)) throw usageError(`${folder} does not exist`, "give a checkout's path");
  const repository = actingIn(workspace, folder)?.repository;
  if (repository === undefined) {
    throw usageError(`${folder} is in no git repository`, "give a checkout's path");
  }
  const rival = claimMailbox(workspace.root, repository);
  if (rival) throw failure(rivalryText(repository, rival), "rename one of the folders");
  return repository;
}

/**
 * Creates the root, and claims a mailbox for each folder, or else for the repository around `here`.
 * One wrong folder does not stop the others.
 */
export function initialise(
  workspace: Workspace,
  { folders, here }: { folders: string[]; here: string },
): (Repository | CoordError)[] {
  makeRoot(workspace.root);
  const chosen = folders.length === 0 && findRepository(workspace.root, here) ? [here] : folders;
  return chosen.map((folder) => {
    try {
      return claimFolder(workspace, folder);
    } catch (thrown) {
      return asCoordError(thrown);
    }
  });
}
