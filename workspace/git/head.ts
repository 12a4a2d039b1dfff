// What is checked out. Only git can say, since it does not always keep its refs in plain files.

import { askGit, type Git } from "./command.ts";

export interface Head {
  /** Absent before the first commit, and where git cannot be asked. */
  commit?: string;
  /** Absent if the checkout is on no branch. */
  branch?: string;
}

export function headOf(git: Git): Head {
  const [commit, name = ""] =
    askGit(git, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")?.split("\n") ?? [];
  return { commit, branch: name.match(/^refs\/heads\/(.*)/)?.[1] };
}

// Matches the reflog entries that create a commit. Two kinds are left out: a rebase's plain "pick"
// only copies a commit, and a merge brings in other people's.
const MAKES_A_COMMIT =
  /^(\w+) (?:commit(?: \((?:initial|amend|cherry-pick)\))?|cherry-pick|revert|am|[^:\n]*\((?:continue|squash|fixup|reword)\)):/gm;

/**
 * The commits that were lately made in a worktree, or on a branch, by git's reflog. The newest is
 * first.
 */
export function commitsMadeOn(git: Git, ref: string = "HEAD"): string[] {
  const options = ["--walk-reflogs", "--max-count=300", "--no-show-signature", "--format=%H %gs"];
  const entries = askGit(git, "log", ...options, ref, "--") ?? "";
  return [...entries.matchAll(MAKES_A_COMMIT)].map(([, commit]) => commit);
}
