import { causeOf, type CoordError, failure } from "../../core/errors.ts";
import { exists, namesIn } from "../../core/files.ts";
import { realPath } from "../../core/paths.ts";
import { commandFor } from "../../core/process.ts";
import { SECOND } from "../../core/time.ts";
import { lastWords } from "../../core/words.ts";
import { gitPlaceOf } from "../../mailbox/folder_names.ts";
import { dotGitOf } from "../../mailbox/git.ts";
import { whereIs } from "../../mailbox/presence.ts";
import type { Workspace } from "../workspace.ts";

// Reading a repository's commits. Nothing here runs a filter or a hook, fetches, or writes.

/** A checkout in which git can be run. */
export interface Git {
  /** The top of the checkout. */
  top: string;
  /** The folder that holds its objects, which its worktrees share. */
  gitDir: string;
  /** The folder that holds its HEAD. */
  own: string;
  env: Record<string, string>;
}

/** The repository that holds a folder, if one does. */
export function gitAround(
  { searchPath = "", home = "/" }: Pick<Workspace, "searchPath" | "home">,
  folder: string,
): Git | undefined {
  const { top, gitDir } = gitPlaceOf(realPath(folder)) ?? {};
  if (top === undefined || gitDir === undefined) return undefined;
  const env = {
    PATH: searchPath,
    HOME: home,
    LC_ALL: "C",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    // These two stop a partial clone from fetching what it lacks. Only a recent git knows the
    // first.
    GIT_NO_LAZY_FETCH: "1",
    GIT_ALLOW_PROTOCOL: "",
  };
  return { top, gitDir, own: dotGitOf(top)?.own ?? gitDir, env };
}

export function gitCommand({ own }: Git, ...args: string[]): string[] {
  return ["git", `--git-dir=${own}`, "--no-optional-locks", "-c", "core.fsmonitor=", ...args];
}

function run(git: Git, words: string[]): Deno.CommandOutput {
  try {
    return commandFor(gitCommand(git, ...words), { cwd: git.top, env: git.env })
      .outputSync();
  } catch (error) {
    throw failure(`git cannot be run in ${git.top}: ${causeOf(error)}`, "put it on PATH");
  }
}

export function gitFailure({ top }: Git, stderr: string): CoordError {
  return failure(`git cannot read ${top}: ${lastWords(stderr)}`, "");
}

/** What git prints. A failure throws. */
export function gitBytes(git: Git, ...args: string[]): Uint8Array {
  const { success, stdout, stderr } = run(git, args);
  if (success) return stdout;
  throw gitFailure(git, new TextDecoder().decode(stderr));
}

export function gitText(git: Git, ...args: string[]): string {
  return new TextDecoder().decode(gitBytes(git, ...args));
}

/** The repository around a folder that may be gone, or broken. */
export function gitIfAny(
  workspace: Pick<Workspace, "searchPath" | "home">,
  folder?: string,
): Git | undefined {
  try {
    return folder && exists(folder) ? gitAround(workspace, folder) : undefined;
  } catch {
    return undefined;
  }
}

/** The part of a workspace that it takes to ask git about a mailbox. */
export type GitPlaces = Pick<Workspace, "root" | "state" | "machine" | "searchPath" | "home">;

/** The repository of a mailbox, if its checkout is on this machine. */
export function gitOfMailbox(workspace: GitPlaces, mailbox: string): Git | undefined {
  const { path, machine } = whereIs(workspace, mailbox) ?? {};
  return machine ? undefined : gitIfAny(workspace, path);
}

/** The files in the checkout's index that some options select. */
export function listedFiles(git: Git, ...options: string[]): string[] {
  const words = [`--work-tree=${git.top}`, "--literal-pathspecs", "ls-files", "-z", "--cached"];
  return gitText(git, ...words, ...options).split("\0").filter(Boolean);
}

/** Runs git, and returns its trimmed output. Undefined if git exits with an error. */
export function askGit(git: Git, ...args: string[]): string | undefined {
  const { success, stdout } = run(git, args);
  return success ? new TextDecoder().decode(stdout).trim() : undefined;
}

export function hasCommit(git: Git, commit: string): boolean {
  return askGit(git, "cat-file", "-e", commit) !== undefined;
}

/** Whether one commit is another, or an ancestor of it. */
export function isContainedIn(git: Git, commit: string, other: string): boolean {
  return commit === other ||
    askGit(git, "merge-base", "--is-ancestor", commit, other) !== undefined;
}

/** When a commit was made, in milliseconds since the epoch. */
export function commitTime(git: Git, commit: string): number {
  return SECOND *
    Number(gitText(git, "cat-file", "commit", commit).match(/^committer .* (\d+) \S+$/m)?.[1]);
}

/** The ids of a commit's trees and blobs that a partial clone has not fetched. */
export function missingObjects(git: Git, commit: string): Set<string> {
  const isPartial = namesIn(`${git.gitDir}/objects/pack`).some((name) =>
    name.endsWith(".promisor")
  );
  if (!isPartial) return new Set();
  const options = ["--objects", "--no-walk", "--quiet", "--missing=print"];
  return new Set(gitText(git, "rev-list", ...options, commit).match(/(?<=^\?)\w+/gm));
}
