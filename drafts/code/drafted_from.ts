// The code that a draft was written from: a commit in a checkout on this machine.
import { relative } from "node:path";
import { asCoordError, attemptRead } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { shortHash } from "../../core/hash.ts";
import { known, type Measured, unknown } from "../../core/measured.ts";
import { realPath } from "../../core/paths.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import { readNames } from "../../mailbox/root.ts";
import { mailboxBranch, namedTip, presentTip, type Tip } from "../../workspace/git/branch.ts";
import { commitTime, type Git, gitAround, hasCommit } from "../../workspace/git/command.ts";
import { readBranches } from "../../workspace/state/branches.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { mayCite } from "./citations.ts";
import { filesOf, remembered } from "./commit_files.ts";
import type { Surroundings } from "./file_names.ts";

/** What a draft's file says about its source. */
export interface Provenance {
  /** The mailbox whose agent wrote the draft. */
  mailbox: string;
  checkout?: string;
  commit?: string;
  branch?: string;
  /** The hashes of the paths that the draft names, and that its agent was not allowed to read. */
  withheld?: string;
}

/** The commit that a draft was written from, and where its branch stands now. */
export interface DraftedFrom {
  git: Git;
  commit: string;
  /** When the commit was made. */
  committedAt(): number;
  /** Where the draft's branch stands now. */
  tip: Tip;
  /** Whether coord must not print a file, since the agent was not allowed to read it. */
  isWithheld(path: string): boolean;
  /** The context in which a text's paths are looked up, at one commit. */
  surroundingsAt(commit: string): Surroundings;
}

/**
 * The reason given for a draft that was written outside any commit. Such a draft is never outdated
 * by code.
 */
export const NO_COMMIT = "it names no commit";

const commitTimes = new Map<string, number>();

/**
 * Returns a function that finds the code which a draft was written from. It caches each branch's
 * tip, so make a new one for each reading.
 */
export function codeFinder(
  workspace: Workspace,
): (provenance: Provenance) => Measured<DraftedFrom> {
  const tips = new Map<string, Tip | undefined>();
  let branches: Map<string, string> | undefined;
  let names: MailboxNames | undefined;
  return ({ mailbox, checkout, commit, branch, withheld = "" }) => {
    if (!commit || !/^[0-9a-f]{40,64}$/.test(commit)) return unknown(NO_COMMIT);
    try {
      const isHere = checkout && attemptRead(checkout, () => statTarget(checkout));
      const git = isHere ? gitAround(workspace, checkout) : undefined;
      if (!checkout || !git) return unknown("its repository is not on this machine");
      const chosen = (branches ??= readBranches(workspace.state)).get(mailbox);
      const tip = remembered(
        tips,
        Infinity,
        `${git.own} ${chosen} ${branch}`,
        () => presentTip(git, mailboxBranch(git, chosen), branch) ?? namedTip(git, "HEAD"),
      );
      if (!tip || (commit !== tip.commit && !hasCommit(git, commit))) {
        return unknown("its commit is not in the repository, as after a rebase");
      }
      const isOtherMailbox = (name: string): boolean =>
        ((names ??= readNames(workspace.root)).find(name) ?? mailbox) !== mailbox;
      const folder = relative(git.top, realPath(checkout));
      return known({
        git,
        commit,
        tip,
        committedAt: () => remembered(commitTimes, 100, commit, () => commitTime(git, commit)),
        isWithheld: (path) => withheld.includes(shortHash(path)),
        surroundingsAt: (one) => ({
          listing: filesOf(git, one),
          folder,
          top: git.top,
          isOtherMailbox,
        }),
      });
    } catch (thrown) {
      const { problem, remedy } = asCoordError(thrown);
      return unknown(problem, remedy);
    }
  };
}

/** Runs `read` on a draft's code. If git fails, the result is unknown. */
export function readFromCode<T>(
  text: string,
  code: Measured<DraftedFrom>,
  read: (code: DraftedFrom) => T,
  nothing: T,
): Measured<T> {
  if (!code.known) return code.reason === NO_COMMIT && !mayCite(text) ? known(nothing) : code;
  try {
    return known(read(code.value));
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    return unknown(problem, remedy);
  }
}
