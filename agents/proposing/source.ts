import { relative } from "node:path";
import { clientNamed } from "../../core/clients.ts";
import { asCoordError } from "../../core/errors.ts";
import { known, type Measured, orNull, unknown } from "../../core/measured.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { filesOf } from "../../drafts/code/commit_files.ts";
import { readTree } from "../../mail/board/tree.ts";
import { sourceText } from "../../mailbox/message.ts";
import type { Fields } from "../../mailbox/render.ts";
import { commitTime, type Git, gitAround } from "../../workspace/git/command.ts";
import { headOf } from "../../workspace/git/head.ts";
import { readBranches } from "../../workspace/state/branches.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ClientSetup } from "../hosts/drafter.ts";
import { type FolderCheck, folderCheckOf, requireCheckedFolder } from "./checked_folders.ts";
import { checkoutOf } from "./checkout.ts";
import type { Agent } from "./choose_agent.ts";
import { chooseCommit, type ChosenCommit } from "./choose_commit.ts";
import { type Contents, omissionCounts } from "./contents.ts";
import { environmentIn } from "./folder_environment.ts";

/** The commit that a mailbox's drafting runs read, and the client's settings for that checkout. */
export interface Source extends ChosenCommit {
  git: Git;
  checkout: string;
  /** Milliseconds since the commit was made. */
  age: number;
  /** The branch and commit that are checked out, if that is a different commit. */
  elsewhere?: string;
  /** The person's account, with the environment that a shell has in the checkout. */
  account: Account;
  /** The record of what direnv and mise do in the checkout, to be saved for the scheduled job. */
  folderCheck?: FolderCheck;
  setup: ClientSetup;
}

export interface SourceRequest {
  agent: Agent;
  account: Account;
  /** What to read in place of the mailbox's branch. */
  ref?: string;
  /** True for the scheduled job, which must not run direnv or mise. */
  isUnattended?: boolean;
}

/** Finds a mailbox's `Source`, or the reason why its agent cannot run. It writes nothing. */
export async function sourceOf(
  workspace: Workspace,
  mailbox: string,
  { agent, account: shell, ref, isUnattended }: SourceRequest,
): Promise<Measured<Source>> {
  const found = checkoutOf(workspace, mailbox, shell.home);
  if (!found.known) return found;
  const checkout = found.value;
  try {
    const git = gitAround({ searchPath: shell.env.PATH, home: shell.home }, checkout);
    // A repository that contains the home folder holds the person's dotfiles, and is not this
    // project.
    if (git === undefined || isWithin(realPath(shell.home), git.top)) {
      return unknown(
        `${checkout} is no git repository, and an agent reads only committed code`,
        "commit it",
      );
    }
    const head = headOf(git);
    const chosen = readBranches(workspace.state).get(mailbox);
    const tip = chooseCommit(git, { checkout, head, chosen, ref });
    const { branch, commit } = tip;
    const folder = relative(git.top, checkout);
    const paths = [...filesOf(git, commit).files.keys()].filter((path) =>
      !folder || isWithin(path, folder)
    );
    if (paths.length === 0) {
      return unknown(`${branch} has no file in ${checkout}`, "commit one, or name another branch");
    }

    const environment = isUnattended ? undefined : await environmentIn(checkout, shell.env);
    const account = { ...shell, env: environment?.env ?? shell.env };
    const setup = agent.drafter.setUp({ ...agent, account, git, checkout, commit });
    if (isUnattended) {
      const { places = [] } = clientNamed(agent.name);
      requireCheckedFolder(
        workspace.state,
        checkout,
        (name) => setup.isRouting?.(name) || ["HOME", ...places].includes(name),
      );
    }
    if (paths.every(setup.forbids)) {
      return unknown(
        `the rules of ${agent.name} forbid it to read any file in ${checkout}`,
        "use another agent",
      );
    }
    return known({
      ...{ ...tip, git, checkout, account, setup },
      age: workspace.clock() - commitTime(git, commit),
      elsewhere: head.commit && head.commit !== commit ? sourceText(head) : undefined,
      folderCheck: environment && folderCheckOf(checkout, environment),
    });
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    return unknown(problem, remedy);
  }
}

/** The header keys that record a draft's commit, and what its agent did not read. */
export async function sourceNotes(
  { checkout, branch, commit, elsewhere, unfetched, account }: Source,
  { omitted }: Pick<Contents, "omitted">,
): Promise<Fields> {
  const tree = orNull(await readTree(checkout, account.env)) ?? undefined;
  return { checkout, branch, commit, elsewhere, unfetched, tree, absent: omissionCounts(omitted) };
}
