// The one path from a person's yes or no to the queue of drafts.
import { lockAndRecover } from "../../drafts/recover.ts";
import { reject } from "../../drafts/reject.ts";
import { release } from "../../drafts/release.ts";
import { type Waiting, waitingDrafts } from "../../drafts/waiting.ts";
import type { Workspace } from "../../state/workspace.ts";
import { requirePerson } from "./person.ts";
import { progress } from "./progress.ts";
import { say } from "./say.ts";

/** Passes the gate, and ends interrupted releases so that what is shown is what is true. */
export async function beginDeciding(workspace: Workspace, references?: string[]): Promise<Waiting> {
  requirePerson();
  for (const { draft, to } of await lockAndRecover(workspace)) {
    say(
      `Draft ${draft} had reached ${to} before its release was interrupted; that is now recorded.`,
    );
  }
  using reading = progress("Reading mailboxes");
  return waitingDrafts(workspace, { ...reading, references });
}

export function warnNotReleased({ warn }: Workspace, id: string, reason?: string): void {
  warn({
    problem: `draft ${id} was not released: ${reason}`,
    remedy: `"coord sweep" brings the drafts up to date`,
  });
}

/** Returns how many were delivered. */
export async function releaseShown(
  workspace: Workspace,
  { drafts, policy }: Waiting,
): Promise<number> {
  using _waiting = progress("Releasing");
  let released = 0;
  await release(workspace, {
    shown: drafts,
    policy,
    report({ id, refused, delivered }) {
      if (refused) return warnNotReleased(workspace, id, refused);
      released++;
      const { to } = drafts.find((draft) => draft.id === id)!;
      say(`Released ${id}: now in the inbox of ${to} as ${delivered}.`, "green");
    },
  });
  return released;
}

/** Returns how many were rejected. */
export async function rejectShown(
  workspace: Workspace,
  { drafts, policy }: Waiting,
): Promise<number> {
  using _waiting = progress("Rejecting");
  const outcomes = await reject(workspace, { ids: drafts.map(({ id }) => id), policy });
  for (const { id, refused } of outcomes) {
    const problem = `draft ${id} was not rejected: ${refused}`;
    if (refused) workspace.warn({ problem, remedy: `"coord log" shows what happened` });
    else say(`Rejected ${id}.`);
  }
  return outcomes.filter(({ refused }) => !refused).length;
}
