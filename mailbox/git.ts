// Finds repositories by reading git's files rather than by running git. A hook may have no git on
// its PATH, and no time to run it.
import { failure } from "../core/errors.ts";
import {
  isSameFile,
  listIfPresent,
  readExcerpt,
  statIfPresent,
  statTarget,
} from "../core/files.ts";
import { absolute, baseName, parentOf, realPath } from "../core/paths.ts";

/** The path of a repository's common git directory, which all of its worktrees share. */
export type GitDir = string;

function textOf(path: string): string {
  return statTarget(path)?.isFile ? readExcerpt(path, 65536)?.text ?? "" : "";
}

/** Resolves the path on the first line of one of git's files, such as `gitdir: ../x`. */
function pointerIn(file: string, prefix: string = ""): string | undefined {
  const [line] = textOf(file).split(/\r?\n/);
  if (line === "" || !line.startsWith(prefix)) return undefined;
  return realPath(absolute(line.slice(prefix.length), realPath(parentOf(file))));
}

/**
 * The git directory that a folder's own `.git` leads to. `isMain` is false in a linked worktree.
 */
export function dotGitOf(
  folder: string,
): { gitDir: GitDir; own: string; isMain: boolean } | undefined {
  const dotGit = `${folder}/.git`;
  const entry = statIfPresent(dotGit);
  const own = entry?.isDirectory ? realPath(dotGit) : entry && pointerIn(dotGit, "gitdir: ");
  if (own === undefined) return undefined;
  if (!statTarget(`${own}/HEAD`)) {
    if (entry?.isDirectory) return undefined;
    // This is an error, since searching further up would give this checkout the mailbox of an
    // enclosing repository.
    throw failure(
      `${dotGit} points to ${own}, which is gone`,
      `run "git worktree repair" in the main checkout`,
    );
  }
  const shared = pointerIn(`${own}/commondir`);
  return { gitDir: shared ?? own, own, isMain: shared === undefined };
}

/** The folder's real path if it is itself a git directory, as a bare repository is. */
export function asGitDir(folder: string): GitDir | undefined {
  const isGitDir = ["HEAD", "objects", "refs"].every((name) => statTarget(`${folder}/${name}`));
  return isGitDir ? realPath(folder) : undefined;
}

/**
 * The git directory of a folder that is the top of a checkout, or is a git directory itself.
 * Parents are not searched.
 */
export function gitDirAt(folder: string): GitDir | undefined {
  return dotGitOf(folder)?.gitDir ?? asGitDir(folder);
}

function coreSetting(gitDir: GitDir, key: string): string | undefined {
  const text = textOf(`${gitDir}/config`) + textOf(`${gitDir}/config.worktree`);
  const value = [...text.matchAll(new RegExp(`^\\s*${key}\\s*=\\s*(.*?)\\s*$`, "gim"))].at(-1)?.[1];
  return value?.replace(/\\(.)|"/g, "$1");
}

export function isBare(gitDir: GitDir): boolean {
  return coreSetting(gitDir, "bare") === "true";
}

/** Whether this folder is a repository's main checkout, or the folder that holds its `.bare`. */
export function isMainCheckout(folder: string, gitDir: GitDir): boolean {
  try {
    const found = dotGitOf(folder);
    return found !== undefined && found.isMain && isSameFile(found.gitDir, gitDir);
  } catch {
    return false;
  }
}

/**
 * The main checkout of a git directory. Undefined if git's files do not name it, as with
 * --separate-git-dir.
 */
export function mainCheckoutOf(gitDir: GitDir): string | undefined {
  const parent = parentOf(gitDir);
  if (baseName(gitDir) === ".bare" || isMainCheckout(parent, gitDir)) return parent;
  // A submodule's git directory lies inside its superproject's, and points to its checkout with
  // core.worktree.
  const named = coreSetting(gitDir, "worktree");
  const folder = named && realPath(absolute(named, gitDir));
  return folder && isMainCheckout(folder, gitDir) ? folder : undefined;
}

/** The linked worktrees that still exist, with the one on the default branch first. */
export function worktreesOf(gitDir: GitDir): string[] {
  const records = listIfPresent(`${gitDir}/worktrees`).map(({ name }) =>
    `${gitDir}/worktrees/${name}`
  );
  const isDefault = (record: string): number =>
    Number(textOf(`${record}/HEAD`) === textOf(`${gitDir}/HEAD`));
  return records.sort().sort((a, b) => isDefault(b) - isDefault(a))
    .flatMap((record) => pointerIn(`${record}/gitdir`) ?? []).filter(statTarget).map(parentOf);
}
