// Asking git what has become of a piece of work. In doubt, it is never "merged".

import { HASH_DIGITS } from "../../core/hash.ts";
import type { WrittenAt } from "../../mailbox/front_matter.ts";
import type { Landing } from "../../questions/status.ts";
import type { Thread, WorkRecord } from "../../questions/thread.ts";
import { type MailboxBranch, mailboxBranch } from "../../workspace/git/branch.ts";
import {
  askGit,
  commitTime,
  type Git,
  gitOfMailbox,
  type GitPlaces,
  gitText,
  isContainedIn,
} from "../../workspace/git/command.ts";
import { commitsMadeOn } from "../../workspace/git/head.ts";
import { readBranches } from "../../workspace/state/branches.ts";
import { copyIn, filesBetween, filesChangedBy } from "./patches.ts";

const UNKNOWN: Landing = { state: "unknown" };
const COMMIT = /^[0-9a-f]{12,64}$/;

/** Whether a commit was there before some work began. Without a list of those, its date decides. */
export function precedes(git: Git, commit: string, { started, since }: WorkRecord): boolean {
  return started ? started.includes(commit.slice(0, HASH_DIGITS)) : commitTime(git, commit) < since;
}

/**
 * A branch's tip. A pull request can gain commits on the remote, and its local branch can be
 * deleted.
 */
function tipOfBranch(git: Git, branch: string): string | undefined {
  const [local, remote] = [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`].map((ref) =>
    askGit(git, "show-ref", "--verify", "--hash", ref)
  );
  return remote && (!local || isContainedIn(git, local, remote)) ? remote : local;
}

/** Whether a commit is in the history of `tip`, itself or as a rebase has copied it. */
function holds(git: Git, tip: string, commit: string): boolean {
  return isContainedIn(git, commit, tip) || copyIn(git, tip, `${commit}^`, commit) !== undefined;
}

function branchHolding(git: Git, commit: string): string | undefined {
  const options = ["--count=1", "--sort=-committerdate", "--format=%(refname:lstrip=2)"];
  return askGit(git, "for-each-ref", ...options, "--contains", commit, "refs/heads") || undefined;
}

/** The last commit of some work, and the commits that were made for it, the newest first. */
interface Trail {
  branch?: string;
  tip: string;
  made: string[];
  /** Its branch has had a commit since the answer. */
  hasGoneOn: boolean;
}

/**
 * Follows the work from where its answer was written. `own` is the tip of its branch, if it has one
 * of its own.
 */
function trailOf(git: Git, { branch, commit, made: listed = "" }: WrittenAt, own?: string): Trail {
  const tip = own ?? commit!;
  // Work goes on after the reply.
  const later = tip === commit ? [] : commitsMadeOn(git, `refs/heads/${branch}`).slice(0, 1)
    .filter((one) => isContainedIn(git, one, tip) && !isContainedIn(git, one, commit!));
  const made = [...later, ...listed.split(" ").filter((one) => COMMIT.test(one))];
  const hasGoneOn = later.length > 0;
  if (made.length === 0 || holds(git, tip, made[0])) return { branch, tip, made, hasGoneOn };
  // Its last commit was left on another branch, or has been thrown away.
  const last = gitText(git, "rev-parse", "--verify", `${made[0]}^{commit}`).trim();
  return { branch: branchHolding(git, last), tip: last, made, hasGoneOn };
}

function merged(git: Git, { branch, tip, made }: Trail, arrival: string): Landing {
  const tag = askGit(git, "describe", "--contains", arrival)?.replace(/[~^].*/, "");
  return { state: "merged", branch, commit: tip, files: filesChangedBy(git, made).size, tag };
}

function judge(git: Git, { tips }: MailboxBranch, work: WorkRecord, ended: WrittenAt): Landing {
  const [{ commit: target }] = tips;
  const { branch, commit } = ended;
  // On the mailbox's own branch, a later commit can be anybody's.
  const isOwnBranch = branch &&
    !tips.some((tip) => [tip.branch, tip.branch.replace(/^[^/]+\//, "")].includes(branch));
  const own = isOwnBranch ? tipOfBranch(git, branch) : undefined;
  const trail = trailOf(git, ended, own);
  const { tip, made } = trail;
  const place = { branch: trail.branch, commit: tip };
  const isUncommitted = ended.uncommitted === "yes" && !trail.hasGoneOn;

  const base = askGit(git, "merge-base", target, tip);
  if (base === undefined) return { ...UNKNOWN, ...place };
  const arrival = base === tip ? tip : copyIn(git, target, base, tip);
  if (arrival && made.length > 0 && !isUncommitted) return merged(git, trail, arrival);
  if (arrival || (made.length === 0 && precedes(git, tip, work))) {
    return { state: "no-commit", ...place, files: 0, isUncommitted };
  }
  const diff = { ...place, base, files: filesBetween(git, base, tip).length };
  if (isUncommitted) return { state: "no-commit", ...diff, isUncommitted };
  const isKept = tip === own || branchHolding(git, tip) || (!branch && tip === commit);
  return { state: isKept ? "on-branch" : "unknown", ...diff };
}

/**
 * Returns a function that says what has become of a thread's work. That gives undefined for a
 * thread that is no work, is still open, or was ended with no record of a commit. It reads each
 * mailbox's branches once, so it is for one moment only.
 */
export function landingFinder(workspace: GitPlaces): (thread: Thread) => Landing | undefined {
  const branches = new Map<string, MailboxBranch>();
  return ({ request: { mailbox }, work }) => {
    if (!work?.ended?.commit) return undefined;
    const git = gitOfMailbox(workspace, mailbox);
    if (!git || !COMMIT.test(work.ended.commit)) return UNKNOWN;
    try {
      const branch = branches.getOrInsertComputed(
        mailbox,
        () => mailboxBranch(git, readBranches(workspace.state).get(mailbox)),
      );
      return branch.tips.length > 0 ? judge(git, branch, work, work.ended) : UNKNOWN;
    } catch {
      // git is missing, as in some sandboxes, or no longer has the commits.
      return UNKNOWN;
    }
  };
}

export function landingJson(landing: Landing | undefined): Record<string, unknown> | null {
  if (landing === undefined) return null;
  const { state, branch = null, commit = null, files = null, tag = null } = landing;
  return { state, branch, commit, files, tag };
}
