// The commit that a drafting run reads. Where the usual choice is in doubt, the person must name a
// branch.

import { longDuration } from "../../core/duration.ts";
import { type CoordError, failure } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { DAY } from "../../core/time.ts";
import { mailboxBranch, mostCompleteTip, namedTip, type Tip } from "../../workspace/git/branch.ts";
import { commitTime, type Git } from "../../workspace/git/command.ts";
import type { Head } from "../../workspace/git/head.ts";

export interface ChosenCommit extends Tip {
  /** A newer tip of the branch, whose files a partial clone has not fetched. */
  unfetched?: string;
}

// A branch that has lagged this long behind the checkout is unlikely to be the one that its team
// uses.
const LONGEST_LAG = 30 * DAY;

export function chooseCommit(
  git: Git,
  { checkout, head, chosen, ref }: { checkout: string; head: Head; chosen?: string; ref?: string },
): ChosenCommit {
  if (ref !== undefined) {
    const tip = namedTip(git, ref);
    if (tip) return tip;
    throw failure(
      `${git.top} has no branch or commit "${ref}"`,
      "coord never fetches, so fetch it first",
    );
  }
  const { tips, others } = mailboxBranch(git, chosen);
  const askForBranch = (
    problem: string,
    likely: string | undefined = head.branch ?? others[0],
  ): CoordError => {
    const name = likely ?? "current";
    const commands = [
      ...likely ? [] : [["git", "-C", checkout, "branch", name]],
      ["coord", "init", "--branch", name, checkout],
    ];
    return failure(
      problem,
      `name the branch to answer from, as in: ${commands.map(shellCommand).join(" && ")}`,
    );
  };
  if (tips.length === 0) {
    if (head.commit === undefined && others.length === 0) {
      throw failure(
        `${git.top} has no commit, and an agent reads only committed code`,
        "commit it",
      );
    }
    throw askForBranch(
      chosen ? `${git.top} no longer has the branch ${chosen}` : `${git.top} has no default branch`,
    );
  }
  const { branch, commit } = mostCompleteTip(git, tips);
  const lag = head.commit && !chosen ? commitTime(git, head.commit) - commitTime(git, commit) : 0;
  if (lag > LONGEST_LAG) {
    throw askForBranch(
      `${branch} is ${longDuration(lag)} older than what is checked out in ${git.top}`,
    );
  }
  return { branch, commit, unfetched: commit === tips[0].commit ? undefined : tips[0].branch };
}
