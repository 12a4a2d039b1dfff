import type { Complaint } from "../core/errors.ts";
import { statTarget } from "../core/files.ts";
import { baseName, realPath } from "../core/paths.ts";
import { type GitPlace, gitPlaceOf, nearestNamed, pathInCheckout } from "./folder_names.ts";
import { type GitDir, isBare, isMainCheckout, mainCheckoutOf } from "./git.ts";
import { isRemoved, whereIs } from "./presence.ts";
import { listMailboxes, originPath } from "./root.ts";
import type { Site } from "./sync/machines.ts";

/**
 * What a mailbox belongs to: a main checkout, a bare repository, or a folder that was named with
 * "coord init --as".
 */
export interface Repository {
  name: string;
  path: string;
}

/**
 * Finds the checkout of a separate git directory. git does not record it, but the `.origin` of its
 * mailbox does.
 */
function claimedCheckout(root: string, gitDir: GitDir): string | undefined {
  if (isBare(gitDir) || !statTarget(root)) return undefined;
  return listMailboxes(root).map((name) => originPath(root, name))
    .find((origin) => origin !== undefined && isMainCheckout(origin, gitDir));
}

/** Maps a folder in a linked worktree to the same folder in the main checkout, if that exists. */
export function mainPathOf(root: string, folder: string, place?: GitPlace): string {
  if (place === undefined || place.isMain) return folder;
  const main = mainCheckoutOf(place.gitDir) ?? claimedCheckout(root, place.gitDir) ?? place.gitDir;
  const path = main + folder.slice(place.top.length);
  return statTarget(path) ? path : folder;
}

/**
 * The repository that contains a folder, with its mailbox's name. Undefined outside a repository.
 */
export function findRepository(root: string, start: string): Repository | undefined {
  if (!statTarget(start)?.isDirectory) return undefined;
  const folder = realPath(start);
  const place = gitPlaceOf(folder);
  const named = nearestNamed(folder, place);
  if (named) return { name: named.name, path: mainPathOf(root, named.folder, place) };
  if (place === undefined) return undefined;
  const path = mainPathOf(root, place.top, place);
  const name = path === place.gitDir ? baseName(path).replace(/(?<=.)\.git$/, "") : baseName(path);
  return { name, path };
}

/**
 * A key that is equal for the same folder in every worktree of a repository, however its path is
 * spelled.
 */
export function repositoryKey(path: string): string {
  try {
    const folder = Deno.realPathSync(path);
    const place = gitPlaceOf(folder);
    const { dev, ino } = Deno.statSync(place?.gitDir ?? folder);
    return `${dev}:${ino}:${place ? pathInCheckout(folder, place) : ""}`;
  } catch {
    return path;
  }
}

/**
 * The path of a different repository that has claimed this one's mailbox. A claim whose checkout
 * has been removed does not count.
 */
export function otherOwnerOf(site: Site, { name, path }: Repository): string | undefined {
  const origin = whereIs(site, name)?.path;
  if (origin === undefined || origin === path || isRemoved(origin)) return undefined;
  return repositoryKey(origin) === repositoryKey(path) ? undefined : origin;
}

export function nameClash({ name, path }: Repository, otherOwner: string): Complaint {
  return {
    problem:
      `two repositories are called ${name}: the mailbox belongs to ${otherOwner}, and this is ${path}`,
    remedy: `give this one a name of its own with "coord init --as NAME"`,
  };
}
