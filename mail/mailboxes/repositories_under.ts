import { exists, namesIn, statTarget } from "../../core/files.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import { gitDirAt } from "../../mailbox/git.ts";
import { whereIs } from "../../mailbox/presence.ts";
import { findRepository, repositoryKey } from "../../mailbox/repository.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/**
 * How many levels of folders are searched. It is enough for nested groups, as in
 * ~/ghq/gitlab.com/acme/team/billing.
 */
export const DEEPEST = 8;
// The same limit inside a repository, which has many folders, and keeps any nested clone near its
// top.
const DEEPEST_INSIDE = 3;

export function isRepositoryTop(path: string): boolean {
  try {
    return !path.endsWith("/.git") && gitDirAt(path) !== undefined;
  } catch {
    // A folder that cannot be entered, such as lost+found, or a worktree that git has lost.
    return false;
  }
}

/** The nearest repositories below a folder. `walked` keeps links from leading in a circle. */
function topsBelow(folder: string, levels: number, walked: Set<string> = new Set()): string[] {
  if (levels === 0 || walked.has(realPath(folder))) return [];
  walked.add(realPath(folder));
  return namesIn(folder).filter((name) => !/^(\..*|node_modules)$/s.test(name)).map((name) =>
    `${folder}/${name}`
  )
    .filter((path) => exists(path) && statTarget(path)?.isDirectory)
    .flatMap((path) => isRepositoryTop(path) ? [path] : topsBelow(path, levels - 1, walked));
}

/**
 * The clones inside a checkout that have no mailbox. They may be somebody else's code, so only a
 * person claims them.
 */
export function unclaimedInside(workspace: Workspace, checkout: string): string[] {
  return topsBelow(checkout, DEEPEST_INSIDE).filter((top) =>
    statTarget(`${top}/.git`)?.isDirectory && isWithin(realPath(top), realPath(checkout))
  )
    .filter((top) =>
      whereIs(workspace, findRepository(workspace.root, top)!.name)?.path !== realPath(top)
    );
}

/**
 * One checkout for each repository below a folder. It is empty if the folder is itself inside a
 * repository.
 */
export function repositoriesUnder({ root, home }: Workspace, folder: string): string[] {
  const around = findRepository(root, folder);
  // A home folder that is kept in git contains every folder, so it does not count as the repository
  // around this one.
  const isInHomeAlone = home && around?.path === realPath(home) && !isRepositoryTop(folder);
  if (around && !isInHomeAlone) return [];
  // Only the first checkout of each repository is kept, so main checkouts are sorted before
  // worktrees.
  const isMain = (top: string): number => Number(statTarget(`${top}/.git`)?.isDirectory === true);
  const tops = topsBelow(folder, DEEPEST).sort((a, b) => isMain(b) - isMain(a));
  return [...Map.groupBy(tops, repositoryKey).values()].map(([first]) => first);
}
