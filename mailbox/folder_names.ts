// The names that folders were given with "init --as". A name lies in the repository's git dir, where
// every worktree finds it; and that of a folder below the top also in the folder, so that it moves along.
import { attemptRead, failure } from "../core/errors.ts";
import { readExcerpt, readTextIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { asGitDir, dotGitOf, type GitDir } from "./git.ts";

export const NAME_FILE = ".coord-mailbox";

/** A folder's place in its repository. */
export interface GitPlace {
  gitDir: GitDir;
  /** The top of the checkout or worktree that holds it. */
  top: string;
  /** Whether that is the main checkout. */
  isMain: boolean;
}

export function namesPath(gitDir: GitDir): string {
  return `${gitDir}/coord-mailboxes.json`;
}

/** A path from the top of its checkout; "." for the top itself. */
export function pathInCheckout(folder: string, { top }: GitPlace): string {
  return folder.slice(top.length + 1) || ".";
}

/** The repository that holds a folder, which has no link in its path. */
export function gitPlaceOf(folder: string): GitPlace | undefined {
  for (let top = folder; top !== "/"; top = parentOf(top)) {
    const found = dotGitOf(top);
    const gitDir = found?.gitDir ?? asGitDir(top);
    if (gitDir !== undefined) return { gitDir, top, isMain: found?.isMain ?? false };
  }
  return undefined;
}

/** Mailbox names by their folders' paths in the checkout. */
export function readFolderNames(gitDir: GitDir): Record<string, string> {
  const path = namesPath(gitDir);
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "{}";
  try {
    const names = JSON.parse(text);
    if (Object.values(names).every((name) => typeof name === "string")) return names;
  } catch {
    // Not JSON, which is reported below like JSON of the wrong shape.
  }
  throw failure(`${path} is damaged`, `remove it, and run "coord init --as NAME" again`);
}

/** The nearest folder at or above this one that was given a name, within its repository. */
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
