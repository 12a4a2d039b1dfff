// Reads git's own files rather than running git, which a hook's PATH may lack and its time cannot spare.
import { failure } from "../core/errors.ts";
import {
  isSameFile,
  listIfPresent,
  readExcerpt,
  statIfPresent,
  statTarget,
} from "../core/files.ts";
import { absolute, baseName, parentOf, realPath } from "../core/paths.ts";

/** The folder that holds a repository's objects and configuration, which its worktrees share. */
export type GitDir = string;

function textOf(path: string): string {
  return statTarget(path)?.isFile ? readExcerpt(path, 65536)?.text ?? "" : "";
}

/** The path on the first line of one of git's files, which may be relative to its folder. */
function pointerIn(file: string, prefix: string = ""): string | undefined {
  const [line] = textOf(file).split(/\r?\n/);
  if (line === "" || !line.startsWith(prefix)) return undefined;
  return realPath(absolute(line.slice(prefix.length), realPath(parentOf(file))));
}

/** The git dir that a folder's own `.git` leads to. `isMain` is false in a linked worktree. */
export function dotGitOf(
  folder: string,
): { gitDir: GitDir; own: string; isMain: boolean } | undefined {
  const dotGit = `${folder}/.git`;
  const entry = statIfPresent(dotGit);
  const own = entry?.isDirectory ? realPath(dotGit) : entry && pointerIn(dotGit, "gitdir: ");
  if (own === undefined) return undefined;
  if (!statTarget(`${own}/HEAD`)) {
    if (entry?.isDirectory) return undefined;
    // Looking further up would lend this checkout the mailbox of a repository around it.
    throw failure(
      `${dotGit} points to ${own}, which is gone`,
      `run "git worktree repair" in the main checkout`,
    );
  }
  const shared = pointerIn(`${own}/commondir`);
  return { gitDir: shared ?? own, own, isMain: shared === undefined };
}

/** The folder itself, if it is a git dir, as a bare repository is. */
export function asGitDir(folder: string): GitDir | undefined {
  const isGitDir = ["HEAD", "objects", "refs"].every((name) => statTarget(`${folder}/${name}`));
  return isGitDir ? realPath(folder) : undefined;
}

/** The repository whose checkout, worktree or git dir is this very folder. */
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

/** The main checkout, where git's files name it. Those of a separate git dir do not. */
export function mainCheckoutOf(gitDir: GitDir): string | undefined {
  const parent = parentOf(gitDir);
  if (baseName(gitDir) === ".bare" || isMainCheckout(parent, gitDir)) return parent;
  // A submodule's git dir lies in its superproject's, and points back.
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
