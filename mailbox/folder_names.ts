// Mailbox names that folders were given with "init --as". They are stored in the repository's git
// directory, where every worktree finds them. A subfolder's name is also stored in this file inside
// it, so that the name moves with the folder.
import { attemptRead, failure } from "../core/errors.ts";
import { readExcerpt, readTextIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { asGitDir, dotGitOf, type GitDir } from "./git.ts";

export const NAME_FILE = ".coord-mailbox";

/** The repository and checkout that contain a folder. */
export interface GitPlace {
  gitDir: GitDir;
  /** The top folder of the checkout or worktree. */
  top: string;
  /** Whether that is the main checkout, and not a linked worktree. */
  isMain: boolean;
}

export function namesPath(gitDir: GitDir): string {
  return `${gitDir}/coord-mailboxes.json`;
}

/** A folder's path relative to the top of its checkout. It is "." for the top itself. */
export function pathInCheckout(folder: string, { top }: GitPlace): string {
  return folder.slice(top.length + 1) || ".";
}

/** Finds the repository that contains a folder. The folder's path must hold no symbolic links. */
export function gitPlaceOf(folder: string): GitPlace | undefined {
  for (let top = folder; top !== "/"; top = parentOf(top)) {
    const found = dotGitOf(top);
    const gitDir = found?.gitDir ?? asGitDir(top);
    if (gitDir !== undefined) return { gitDir, top, isMain: found?.isMain ?? false };
  }
  return undefined;
}

/** The mailbox names stored in a git directory, keyed by each folder's path in the checkout. */
export function readFolderNames(gitDir: GitDir): Record<string, string> {
  const path = namesPath(gitDir);
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "{}";
  try {
    const names = JSON.parse(text);
    if (Object.values(names).every((name) => typeof name === "string")) return names;
  } catch {
    // Invalid JSON is reported below, like JSON of the wrong shape.
  }
  throw failure(`${path} is damaged`, `remove it, and run "coord init --as NAME" again`);
}

/** The nearest folder at or above `start`, within its repository, that was given a mailbox name. */
export function nearestNamed(
  start: string,
  place?: GitPlace,
): { name: string; folder: string } | undefined {
  const names = new Map(Object.entries(place ? readFolderNames(place.gitDir) : {}));
  for (let folder = start; folder !== "/"; folder = parentOf(folder)) {
    const path = `${folder}/${NAME_FILE}`;
    const isTop = folder === place?.top;
    const own = isTop ? undefined : attemptRead(path, () => readExcerpt(path, 1024))?.text.trim();
    const name = own || (place && names.get(pathInCheckout(folder, place)));
    if (name) return { name, folder };
    if (isTop) break;
  }
  return undefined;
}
