// The changes that commits make. A rebase or a squash gives work new commits with the same changes.

import { shortHash } from "../../core/hash.ts";
import { type Git, gitText } from "../../workspace/git/command.ts";

/**
 * With these, git runs no program of the repository's, and prints the same whatever its settings.
 */
export const PLAIN_DIFF = [
  ...["--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--no-relative"],
  ...["--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
];
const PLAIN_LOG = ["--no-merges", "--no-show-signature", "--no-notes", "--no-follow"];
const CHANGES_ONLY = [...PLAIN_DIFF, "--patch", "--unified=0", "--inter-hunk-context=0", "--text"];
// More would not fit on a command line. They only make git quicker.
const MOST_PATHS = 500;

/** The same for two patches that differ only in their line numbers, as `git patch-id` is. */
function fingerprintOf(patch: string): string {
  return shortHash(patch.replace(/^(index|@@) .*/gm, "").trim());
}

export function filesBetween(git: Git, base: string, tip: string): string[] {
  return gitText(git, "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip).split("\0")
    .filter(Boolean);
}

/** The files that some commits change, each by itself. */
export function filesChangedBy(git: Git, commits: string[]): Set<string> {
  const options = [...PLAIN_DIFF, ...PLAIN_LOG, "--no-walk", "--format=", "-z", "--name-only"];
  return new Set(gitText(git, "log", ...options, ...commits, "--").split("\0").filter(Boolean));
}

/** By the fingerprint of its changes to some files, each commit in a range. */
function patchesIn(git: Git, range: string, files: string[]): Map<string, string> {
  const paths = files.length > MOST_PATHS ? [] : files.map((path) => `:(top,literal)${path}`);
  const options = [...CHANGES_ONLY, ...PLAIN_LOG, "--full-history", "--format=commit %H"];
  // Each line of a patch's text begins with a sign, so none can pass for this heading.
  const commits = `\n${gitText(git, "log", ...options, range, "--", ...paths)}`.split("\ncommit ")
    .slice(1);
  return new Map(commits.map((text) => {
    const end = text.indexOf("\n");
    return [fingerprintOf(text.slice(end)), text.slice(0, end)];
  }));
}

/**
 * The commit in `target` with which the changes from `base` to `tip` have arrived there, by a
 * squash or a rebase.
 */
export function copyIn(git: Git, target: string, base: string, tip: string): string | undefined {
  const files = filesBetween(git, base, tip);
  if (files.length === 0) return undefined;
  const theirs = patchesIn(git, `${base}..${target}`, files);
  if (theirs.size === 0) return undefined;
  const squashed = theirs.get(
    fingerprintOf(gitText(git, "diff", ...CHANGES_ONLY, base, tip, "--")),
  );
  if (squashed) return squashed;
  const copies = [...patchesIn(git, `${base}..${tip}`, files).keys()].map((one) => theirs.get(one));
  return copies.every(Boolean) ? copies[0] : undefined;
}
