// Which branch stands for a mailbox's code, and at which commit.
import { askGit, type Git, gitText, isContainedIn, missingObjects } from "./command.ts";

/** A branch, and the commit that it points to. */
export interface Tip {
  /** A branch such as `main` or `origin/main`, or whatever else named the commit. */
  branch: string;
  commit: string;
}

interface Ref extends Tip {
  name: string;
  /** The ref that it stands for, as `origin/HEAD` does. */
  target: string;
  /** The ref that a local branch tracks. */
  tracked: string;
}

/** The branch that a mailbox answers from. */
export interface MailboxBranch {
  /**
   * The branch's local and remote tips. The first is the one to use, and the others are older or
   * unpushed.
   */
  tips: Tip[];
  /** The names of the other branches, here or on `origin`, the most recently changed first. */
  others: string[];
}

const LOCAL_OR_ORIGIN = /^refs\/(heads|remotes\/origin)\//;

function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes|tags)\//, "");
}

function branchesOf(git: Git): Ref[] {
  const options = [
    "--sort=-committerdate",
    "--format=%(refname) %(objectname) %(symref) %(upstream)",
  ];
  return gitText(git, "for-each-ref", ...options, "refs/heads", "refs/remotes").split("\n")
    .filter(Boolean).map((line) => {
      const [name, commit, target, tracked] = line.split(" ");
      return { name, branch: shortName(name), commit, target, tracked };
    });
}

/** The commit that a branch, a tag or a hash names, if there is one. */
export function namedTip(git: Git, ref: string): Tip | undefined {
  const parse = (...args: string[]): string | undefined =>
    askGit(git, "rev-parse", "--verify", "--quiet", ...args);
  const commit = ref.startsWith("-") ? undefined : parse(`${ref}^{commit}`);
  if (commit === undefined) return undefined;
  const name = parse("--symbolic-full-name", ref);
  // A ref that is no branch or tag, such as HEAD~2, is recorded by its hash, since it would mean
  // another commit tomorrow.
  return { branch: name?.startsWith("refs/") ? shortName(name) : commit.slice(0, 8), commit };
}

/**
 * A local branch and its remote copy, as far as they exist. The remote one comes first if it has
 * commits that the local one lacks, since it is what other repositories get.
 */
function tipsNamed(git: Git, refs: Ref[], branch: string): Tip[] {
  const find = (name?: string): Ref | undefined => refs.find((ref) => ref.name === name);
  const local = find(`refs/heads/${branch}`);
  const remote = find(local?.tracked) ?? find(`refs/remotes/origin/${branch}`);
  if (!local || !remote) return [local ?? remote ?? []].flat();
  return isContainedIn(git, remote.commit, local.commit) ? [local, remote] : [remote, local];
}

/** The branch to use when the person has named none. */
function usualTips(git: Git, refs: Ref[], names: string[]): Tip[] {
  const originHead = refs.find(({ name }) => name === "refs/remotes/origin/HEAD")?.target;
  const first = [originHead?.replace(LOCAL_OR_ORIGIN, ""), "main", "master"]
    .find((name) => name && names.includes(name)) ?? (names.length === 1 ? names[0] : undefined);
  if (first === undefined) return [];
  const onUpstream = (branch: string): Tip[] =>
    refs.filter(({ name }) => name === `refs/remotes/upstream/${branch}`);
  // A remote that renames master to main leaves origin/HEAD behind, and a fork lags behind
  // upstream.
  const successors = first === "main"
    ? [onUpstream(first)]
    : [tipsNamed(git, refs, "main"), onUpstream(first), onUpstream("main")];
  return successors.reduce((tips, next) => {
    const isAhead = next.length > 0 && next[0].commit !== tips[0].commit &&
      isContainedIn(git, tips[0].commit, next[0].commit);
    return isAhead ? [...next, ...tips] : tips;
  }, tipsNamed(git, refs, first));
}

/**
 * `chosen` is the branch that the person has set, which may be a remote's, such as `github/main`.
 */
export function mailboxBranch(git: Git, chosen?: string): MailboxBranch {
  const refs = branchesOf(git);
  const names = [
    ...new Set(
      refs.filter(({ name, target }) => LOCAL_OR_ORIGIN.test(name) && !target)
        .map(({ name }) => name.replace(LOCAL_OR_ORIGIN, "")),
    ),
  ];
  const tips = chosen === undefined
    ? usualTips(git, refs, names)
    : names.includes(chosen)
    ? tipsNamed(git, refs, chosen)
    : refs.filter(({ branch }) => branch === chosen);
  const isOther = (name: string): boolean =>
    !tips.some(({ branch }) => branch === name || branch === `origin/${name}`);
  return { tips, others: names.filter(isOther) };
}

/**
 * The first tip that lacks the fewest files. A partial clone has the commits that it fetched,
 * without their files.
 */
export function mostCompleteTip(git: Git, tips: Tip[]): Tip {
  const lacking = tips.map(({ commit }) => {
    const { size } = missingObjects(git, commit);
    // One missing tree hides any number of files.
    return size === 0 || askGit(git, "ls-tree", "-r", "-d", commit) !== undefined ? size : Infinity;
  });
  return tips[lacking.indexOf(Math.min(...lacking))];
}

/**
 * Where a branch stands now. The mailbox's branch speaks for a bare commit, and for a branch that
 * is gone.
 */
export function presentTip(git: Git, { tips }: MailboxBranch, branch?: string): Tip | undefined {
  const isOther = branch !== undefined && !tips.some((tip) => tip.branch === branch);
  const other = isOther ? namedTip(git, branch) : undefined;
  return other && other.commit.slice(0, 8) !== branch ? other : tips[0];
}
