// What coord records so that it can later ask git about a piece of work: the commits that were
// there when it began, and where its answer was written. Mail must work without git, so nothing
// here throws.

import { HASH_DIGITS } from "../../core/hash.ts";
import { orNull } from "../../core/measured.ts";
import type { WrittenAt } from "../../mailbox/front_matter.ts";
import { worktreesOf } from "../../mailbox/git.ts";
import type { WorkRecord } from "../../questions/thread.ts";
import { type Git, gitIfAny, gitOfMailbox, gitText } from "../../workspace/git/command.ts";
import { commitsMadeOn, headOf } from "../../workspace/git/head.ts";
import type { LogEntry } from "../../workspace/state/log.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { readTree } from "../board/tree.ts";
import type { Actor } from "../who/actor.ts";
import { probableMailbox } from "../who/identify.ts";
import { precedes } from "./landing.ts";

const MOST_BRANCHES = 20;
const MOST_MADE = 30;

function asList(commits: (string | undefined)[]): string {
  return [...new Set(commits.flatMap((commit) => commit?.slice(0, HASH_DIGITS) || []))].join(" ");
}

/** In each of some worktrees, the commit that is checked out, and the last that was made there. */
function commitsIn(worktrees: Git[]): (string | undefined)[] {
  return worktrees.flatMap((git) => [headOf(git).commit, commitsMadeOn(git)[0]]);
}

/** The commits that a mailbox's repository has before some work begins. */
export function commitsBefore(workspace: Workspace, mailbox: string): string | undefined {
  try {
    const git = gitOfMailbox(workspace, mailbox);
    if (git === undefined) return undefined;
    const linked = worktreesOf(git.gitDir).flatMap((top) => gitIfAny(workspace, top) ?? []);
    const options = [`--count=${MOST_BRANCHES}`, "--sort=-committerdate", "--format=%(objectname)"];
    const branches = gitText(git, "for-each-ref", ...options, "refs/heads").split("\n");
    return asList([...commitsIn([git, ...linked]), ...branches]);
  } catch {
    return undefined;
  }
}

/** The worktree in which an actor stands, if that belongs to the mailbox which it acts as. */
export function worktreeOf(
  workspace: Workspace,
  { folder }: Actor,
  mailbox: string,
): Git | undefined {
  const isOwn = folder !== undefined && probableMailbox(workspace, { folder }) === mailbox;
  return isOwn ? gitIfAny(workspace, folder) : undefined;
}

/** What the log keeps of a claim: who has the work, and what they start from. */
export function claimedAt(git: Git | undefined): Pick<LogEntry, "worktree" | "started"> {
  try {
    return git ? { worktree: git.top, started: asList(commitsIn([git])) } : {};
  } catch {
    return { worktree: git?.top };
  }
}

/** Where a message is being written. */
export function writtenAt(git: Git | undefined): WrittenAt {
  try {
    const head = git && headOf(git);
    return head?.commit ? { worktree: git!.top, ...head } : {};
  } catch {
    return {};
  }
}

/** Like `writtenAt`, with what that worktree has done for a piece of work. */
export async function workEndedAt(git: Git | undefined, work?: WorkRecord): Promise<WrittenAt> {
  const place = writtenAt(git);
  if (!git || !work || !place.commit) return place;
  const recent = commitsMadeOn(git).slice(0, MOST_MADE);
  const firstOld = recent.findIndex((commit) => precedes(git, commit, work));
  return {
    ...place,
    made: asList(firstOld < 0 ? recent : recent.slice(0, firstOld)) || undefined,
    uncommitted: await hasUncommitted(git) ? "yes" : undefined,
  };
}

/** Whether tracked files have changes that are not committed. */
async function hasUncommitted({ top, env: { PATH, HOME } }: Git): Promise<boolean> {
  return orNull(await readTree(top, { PATH, HOME }, "no")) === "dirty";
}
