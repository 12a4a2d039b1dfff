// The one path from a person's yes or no to the queue, for "drafts" and for "review".
import type { Examined } from "../drafts/examine.ts";
import { readIntents } from "../drafts/intent.ts";
import { recoverReleases } from "../drafts/recover.ts";
import { reject } from "../drafts/reject.ts";
import { release } from "../drafts/release.ts";
import { lockQueue } from "../state/folder.ts";
import type { Call } from "./arguments/call.ts";
import { type QueueView, viewQueue } from "./queue.ts";
import { warn } from "./terminal/output.ts";
import { requirePerson } from "./terminal/person.ts";
import { progress } from "./terminal/progress.ts";
import { say } from "./terminal/say.ts";
import { workspaceOf } from "./workspace.ts";

/** Passes the gate, and ends interrupted releases so that what is shown is what is true. */
export async function beginRelease(call: Call): Promise<QueueView> {
  requirePerson();
  const { root, state } = workspaceOf(call);
  if (readIntents(state).length > 0) {
    using _lock = await lockQueue(state);
    for (const { draft, to } of recoverReleases(root, state)) {
      say(
        `Draft ${draft} had reached ${to} before its release was interrupted; that is now recorded.`,
      );
    }
  }
  return viewQueue(call);
}

export function warnRefused(id: string, reason: string | undefined): void {
  warn(`draft ${id} was not released: ${reason}; "coord sweep" brings the drafts up to date`);
}

/** Returns how many were delivered. */
export async function releaseShown(shown: Examined[], view: QueueView): Promise<number> {
  using _waiting = progress("Releasing");
  let released = 0;
  await release(shown, {
    ...view,
    report({ id, refused, delivered }) {
      if (refused) return warnRefused(id, refused);
      released++;
      const { to } = shown.find((draft) => draft.id === id)!;
      say(`Released ${id}: now in the inbox of ${to} as ${delivered}.`, "green");
    },
  });
  return released;
}

/** Returns how many were rejected. */
export async function rejectDrafts(drafts: Examined[], view: QueueView): Promise<number> {
  using _waiting = progress("Rejecting");
  const outcomes = await reject(drafts.map(({ id }) => id), view);
  for (const { id, refused } of outcomes) {
    if (refused) warn(`draft ${id} was not rejected: ${refused}; "coord log" shows what happened`);
    else say(`Rejected ${id}.`);
  }
  return outcomes.filter(({ refused }) => !refused).length;
}
