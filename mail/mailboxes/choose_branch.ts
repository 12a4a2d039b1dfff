import { usageError } from "../../core/errors.ts";
import { didYouMean } from "../../core/nearest.ts";
import type { Repository } from "../../mailbox/repository.ts";
import { mailboxBranch } from "../../workspace/git/branch.ts";
import { gitAround } from "../../workspace/git/command.ts";
import { writeBranch } from "../../workspace/state/branches.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { refuseAgents } from "../who/rights.ts";

/** `coord init --branch`: sets the branch that a mailbox answers from. An empty name unsets it. */
export async function chooseBranch(
  workspace: Workspace,
  { name, path }: Repository,
  branch: string,
): Promise<void> {
  refuseAgents(workspace, "choose a branch");
  if (branch !== "") {
    const git = gitAround(workspace, path);
    if (git === undefined) {
      throw usageError(`${path} is no git repository`, "commit its files first");
    }
    const { tips, others } = mailboxBranch(git, branch);
    if (tips.length === 0) {
      throw usageError(
        `${path} has no branch "${branch}"`,
        didYouMean(branch, others, "coord never fetches, so fetch it first"),
      );
    }
  }
  await writeBranch(workspace, name, branch || undefined);
  const reason = `the branch of ${name} was ${branch ? "set" : "unset"}`;
  recordDone(workspace, reason, [{ event: "configured", reason }]);
}
