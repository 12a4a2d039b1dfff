import { ageSeconds } from "../core/duration.ts";
import { known } from "../core/measured.ts";
import { DAY } from "../core/time.ts";
import { applyPlan } from "../drafts/acknowledgements/apply.ts";
import { type Plan, planDrafts } from "../drafts/acknowledgements/plan.ts";
import { readQueue } from "../drafts/acknowledgements/queue.ts";
import { countWritten, writtenIds } from "../drafts/summary.ts";
import { scan } from "../questions/from_inboxes.ts";
import { lockQueue } from "../workspace/state/open_state.ts";
import { requireRoot } from "../workspace/workspace.ts";
import { buildDigest } from "./digest/build.ts";
import { eventsIn } from "./digest/events.ts";
import { addExcerpts } from "./digest/excerpts.ts";
import type { Announcement, Assignment, WorkerResult } from "./protocol.ts";

function announcementOf({ stage, withdraw, deferred }: Plan, unmeasurable: number): Announcement {
  return {
    stage: stage.map(({ id, from, to, action, age }) => (
      { id, from, to, action, age_seconds: ageSeconds(known(age)) }
    )),
    withdraw: withdraw.map(({ id, from, to, action, original, reason }) => (
      { id, from, to, action, age_seconds: original ? ageSeconds(original.age) : null, reason }
    )),
    deferred,
    unmeasurable,
  };
}

/** The worker's part of a sweep. It changes nothing until `announce` has returned. */
export async function sweepMail(
  assignment: Assignment,
  announce: (plan: Announcement) => Promise<unknown>,
): Promise<WorkerResult> {
  const { now, root, state, machine, policy, check, staleAfter, checkouts } = assignment;
  // This wait has no limit of its own, since the supervisor enforces `sweep_timeout`.
  using _lock = check ? undefined : await lockQueue(state, Infinity);
  requireRoot(assignment);
  const mail = scan(root, { now, checkouts, state, machine, threads: true });
  const queue = readQueue(state);
  const plan = planDrafts(mail, queue, policy);
  await announce(announcementOf(plan, mail.skipped.length));

  const { stage, withdraw, keep, deferred } = plan;
  const waiting = keep.length + (check ? 0 : stage.length);
  const drafts = { staged: stage.length, withdrawn: withdraw.length, deferred, waiting };
  const written = countWritten(mail, state);
  const digest = buildDigest(mail, { policy, since: DAY, drafts, written, staleAfter });
  addExcerpts(digest, mail);
  if (!check) applyPlan(state, plan, now);
  if (!assignment.listEvents) return { digest };
  return {
    digest,
    events: {
      ...eventsIn(mail, policy),
      ...assignment.listDrafts && writtenIds(mail, state),
    },
  };
}
