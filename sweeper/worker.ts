// The confined half of a sweep, and the only half that opens mail. See confinement.ts.
import { ageSeconds, DAY } from "../core/duration.ts";
import { asCoordError, EXIT, factsOf } from "../core/errors.ts";
import { known } from "../core/measured.ts";
import { readLines, writeAll } from "../core/streams.ts";
import { buildDigest } from "../digest/build.ts";
import { eventsIn } from "../digest/events.ts";
import { addExcerpts } from "../digest/excerpts.ts";
import { applyPlan } from "../drafts/apply.ts";
import { type Plan, planDrafts, readQueue } from "../drafts/plan.ts";
import { scan } from "../mailbox/scan.ts";
import { lockQueue } from "../state/folder.ts";
import { requireRoot } from "../state/workspace.ts";
import type { Announcement, Assignment, Report } from "./protocol.ts";

const input = readLines(Deno.stdin.readable);

/** The supervisor's next line. A closed stdin means that it is gone, and the worker goes too. */
async function nextLine(): Promise<string> {
  const { done, value } = await input.next();
  return done ? Deno.exit(EXIT.failed) : value;
}

function send(report: Report): void {
  writeAll(Deno.stdout, `${JSON.stringify(report)}\n`);
}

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

async function sweep(assignment: Assignment): Promise<Report> {
  const { now, root, state, policy, check, staleAfter, checkouts } = assignment;
  // Asked for now, so that a closed stdin is noticed while waiting for the lock too.
  const go = nextLine();
  // The supervisor's sweep_timeout bounds this wait.
  using _lock = check ? undefined : await lockQueue(state, Infinity);
  requireRoot(assignment);
  const mail = scan(root, { now, checkouts });
  const queue = readQueue(state);
  const plan = planDrafts(mail, queue, policy);
  send({ type: "plan", plan: announcementOf(plan, mail.skipped.length) });
  await go;
  const { stage, withdraw, keep, deferred } = plan;
  const waiting = keep.length + (check ? withdraw : stage).length;
  const drafts = { staged: stage.length, withdrawn: withdraw.length, deferred, waiting };
  const digest = buildDigest(mail, {
    policy,
    since: DAY,
    drafts,
    staleAfter,
    snoozes: queue.snoozes,
  });
  addExcerpts(digest, mail);
  if (!check) applyPlan(state, plan, now);
  return {
    type: "done",
    digest,
    events: assignment.listEvents ? eventsIn(mail, policy, queue.snoozes) : undefined,
  };
}

try {
  send(await sweep(JSON.parse(await nextLine())));
} catch (thrown) {
  send({ type: "failed", error: factsOf(asCoordError(thrown)) });
}
Deno.exit(EXIT.ok);
