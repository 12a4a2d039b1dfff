import { readExcerpt, statIfPresent } from "../core/files.ts";
import { absolute, baseName, parentOf, realPath } from "../core/paths.ts";
import { originPath } from "./root.ts";

/** A git repository's main checkout, whose name is its mailbox's. */
export interface Repository {
  name: string;
  path: string;
}

function firstLine(path: string): string | undefined {
  return readExcerpt(path, 8192)?.text.split(/\r?\n/)[0];
}

/** The main checkout of the repository whose top is this very folder. */
function mainCheckout(folder: string): string | undefined {
  const dotGit = statIfPresent(`${folder}/.git`);
  if (dotGit?.isDirectory) return statIfPresent(`${folder}/.git/HEAD`) && folder;
  const target = dotGit?.isFile && firstLine(`${folder}/.git`)?.match(/^gitdir: (.+)/)?.[1];
  if (!target || !statIfPresent(absolute(target, folder))) return undefined;
  const gitDir = absolute(target, folder);
  const common = firstLine(`${gitDir}/commondir`);
  // Without commondir this is a submodule or a separate git dir: a checkout in its own right.
  if (common === undefined) return folder;
  const shared = realPath(absolute(common, gitDir));
  // ".git", or the ".bare" of a folder of worktrees; else a bare repository such as "api.git".
  return baseName(shared).startsWith(".") ? parentOf(shared) : shared;
}

/**
 * The repository that holds a folder; undefined outside one, where no name may be invented. It
 * reads git's files rather than running git, which a hook's PATH may lack and its time cannot spare.
 */
export function findRepository(start: string): Repository | undefined {
  if (!statIfPresent(start)?.isDirectory) return undefined;
  for (let folder = realPath(start); folder !== "/"; folder = parentOf(folder)) {
    const path = mainCheckout(folder);
    if (path === undefined) continue;
    const isBare = statIfPresent(`${path}/.git`) === undefined;
    return { name: isBare ? baseName(path).replace(/\.git$/, "") : baseName(path), path };
  }
  return undefined;
}

/** Another repository that has claimed this mailbox and still exists. One that moved is no rival. */
export function rivalOf(root: string, { name, path }: Repository): string | undefined {
  const origin = originPath(root, name);
  if (origin === undefined || !statIfPresent(origin)) return undefined;
  // The shell engine may have recorded a worktree of this same repository.
  const owner = mainCheckout(realPath(origin)) ?? realPath(origin);
  return owner.normalize() === path.normalize() ? undefined : origin;
}

export function rivalryText({ name, path }: Repository, rival: string): string {
  return `two repositories are called ${name}: the mailbox belongs to ${rival}, and this is ${path}`;
}
