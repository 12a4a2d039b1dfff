import { statIfPresent, statTarget } from "../core/files.ts";
import { baseName, parentOf, realPath } from "../core/paths.ts";
import {
  asGitDir,
  dotGitOf,
  type GitDir,
  gitDirAt,
  isBare,
  isMainCheckout,
  mainCheckoutOf,
} from "./git.ts";
import { listMailboxes, originPath } from "./root.ts";

/** A git repository's main checkout, whose name is its mailbox's. A bare one stands for itself. */
export interface Repository {
  name: string;
  path: string;
}

/** A separate git dir does not know its checkout, but the mailbox which that has claimed does. */
function claimedCheckout(root: string, gitDir: GitDir): string | undefined {
  if (isBare(gitDir) || !statTarget(root)) return undefined;
  return listMailboxes(root).map((name) => originPath(root, name))
    .find((origin) => origin !== undefined && isMainCheckout(origin, gitDir));
}

/** The repository that holds a folder; undefined outside one, where no name may be invented. */
export function findRepository(root: string, start: string): Repository | undefined {
  if (!statTarget(start)?.isDirectory) return undefined;
  for (let folder = realPath(start); folder !== "/"; folder = parentOf(folder)) {
    const found = dotGitOf(folder);
    const gitDir = found?.gitDir ?? asGitDir(folder);
    if (gitDir === undefined) continue;
    const path = found?.isMain ? folder : mainCheckoutOf(gitDir) ?? claimedCheckout(root, gitDir);
    return path === undefined
      ? { name: baseName(gitDir).replace(/(?<=.)\.git$/, ""), path: gitDir }
      : { name: baseName(path), path };
  }
  return undefined;
}

/** The same for every checkout and worktree of one repository, however its path is spelled. */
export function repositoryKey(folder: string): string {
  try {
    const { dev, ino } = Deno.statSync(gitDirAt(folder) ?? folder);
    return `${dev}:${ino}`;
  } catch {
    return folder;
  }
}

/** Another repository that has claimed this mailbox and still exists. One that moved is no rival. */
export function rivalOf(root: string, { name, path }: Repository): string | undefined {
  const origin = originPath(root, name);
  if (origin === undefined || origin === path || hasLeft(origin)) return undefined;
  return repositoryKey(origin) === repositoryKey(path) ? undefined : origin;
}

/** A checkout behind a dead link has not left: its disk is only away. */
export function hasLeft(checkout: string): boolean {
  try {
    return statIfPresent(checkout) === undefined;
  } catch {
    return false;
  }
}

export function rivalryText({ name, path }: Repository, rival: string): string {
  return `two repositories are called ${name}: the mailbox belongs to ${rival}, and this is ${path}`;
}
