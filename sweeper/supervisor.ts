// The unconfined half of a sweep: locks, pings and records. It never opens mail.
import { asCoordError, CoordError, EXIT } from "../core/errors.ts";
import { lock } from "../core/lock.ts";
import { isoTime } from "../core/time.ts";
import { saveDigest } from "../digest/save.ts";
import type { Digest } from "../digest/types.ts";
import type { CommandStyle } from "../digest/wording.ts";
import { readIntents } from "../drafts/intent.ts";
import { recoverReleases } from "../drafts/recover.ts";
import { listMailboxes } from "../mailbox/root.ts";
import { checkState, clearLeftovers, lockQueue, openState } from "../state/folder.ts";
import { recordRunByHand, recordScheduledEnd, recordScheduledStart } from "../state/runs.ts";
import { statePaths } from "../state/state_paths.ts";
import { Heartbeat, type PingResult } from "./heartbeat.ts";
import type { Assignment } from "./protocol.ts";
import { runWorker, type WorkerOptions } from "./run_worker.ts";
import type { Healthcheck, PingSummary } from "./services.ts";

export interface RunOptions {
  root: string;
  state: string;
  /** Only a scheduled run pings and counts as a sign of life. */
  scheduled: boolean;
  healthcheck?: Healthcheck;
  clock: () => number;
}

export interface SweepOptions extends RunOptions, WorkerOptions {
  assignmentAt: (now: number) => Assignment;
  style: CommandStyle;
  warn: (message: string) => void;
}

export interface SweepResult {
  exit: number;
  digest?: Digest;
  ping: PingResult["status"];
  /** What went wrong, gravest first. */
  problems: string[];
}

type Outcome = { digest?: Digest; error?: CoordError };

function outcomeOf(digest: Digest): Outcome {
  if (digest.complete) return { digest };
  const { path, reason, remedy } = digest.skipped.find(({ unreadable }) => unreadable)!;
  const message = `the sweep is partial: ${path}: ${reason}; ${remedy}`;
  return { digest, error: new CoordError(message, EXIT.partial) };
}

function summaryOf({ digest, error }: Outcome): PingSummary {
  const figures = digest &&
    { ...digest.totals, drafts: digest.drafts.waiting, skipped: digest.skipped.length };
  return { exit: error?.exitCode ?? EXIT.ok, figures: figures ?? {} };
}

function resultOf({ digest, error }: Outcome, ping?: PingResult): SweepResult {
  const problems = error ? [error.message] : [];
  if (ping?.status === "refused") {
    problems.push(`the ping was not accepted: ${ping.problem}; ${ping.remedy}`);
  }
  const exit = error?.exitCode ?? (ping?.status === "refused" ? EXIT.pingRefused : EXIT.ok);
  return { exit, digest, ping: ping?.status ?? "not-sent", problems };
}

/** Locks, does the work, pings and records, whatever becomes of the work. */
async function supervised(
  { root, state, scheduled, healthcheck, clock }: RunOptions,
  work: (now: number, heartbeat?: Heartbeat) => Promise<Digest>,
): Promise<SweepResult> {
  const heartbeat = scheduled && healthcheck ? new Heartbeat(healthcheck) : undefined;
  const pinged = async (outcome: Outcome): Promise<SweepResult> =>
    resultOf(outcome, await heartbeat?.finish(summaryOf(outcome)));
  let runLock: Disposable;
  try {
    // A mistyped --root should not leave a state folder behind.
    if (!scheduled && !checkState(state, root)) listMailboxes(root);
    openState(state, root);
    runLock = await lock(statePaths(state).runLock, { holder: "another sweep" });
  } catch (thrown) {
    const error = asCoordError(thrown);
    // The sweep that holds the lock does the pinging.
    return error.exitCode === EXIT.busy ? resultOf({ error }) : await pinged({ error });
  }
  using _held = runLock;
  const started = clock();
  let outcome: Outcome;
  try {
    if (scheduled) recordScheduledStart(state, started);
    outcome = outcomeOf(await work(started, heartbeat));
  } catch (thrown) {
    outcome = { error: asCoordError(thrown) };
  }
  const result = await pinged(outcome);
  try {
    (scheduled ? recordScheduledEnd : recordRunByHand)(state, {
      started_at: isoTime(started),
      finished_at: isoTime(clock()),
      exit: result.exit,
      problem: result.problems[0],
      stale_after: result.digest?.stale_after ?? undefined,
    });
    return result;
  } catch (thrown) {
    return outcome.error ? result : await pinged({ ...outcome, error: asCoordError(thrown) });
  }
}

/** Finishes what a killed release left. What it cannot settle, the worker leaves alone. */
async function recover({ root, state, timeout, warn }: SweepOptions): Promise<void> {
  if (readIntents(state).length === 0) return;
  try {
    using _lock = await lockQueue(state, timeout);
    recoverReleases(root, state);
  } catch (error) {
    warn(asCoordError(error).message);
  }
}

export function sweep(options: SweepOptions): Promise<SweepResult> {
  return supervised(options, async (now, heartbeat) => {
    heartbeat?.start();
    clearLeftovers(options.state, now);
    await recover(options);
    const digest = await runWorker(options.assignmentAt(now), options);
    // Saved here, since a digest may be a link to a folder that the worker must not write to.
    saveDigest(options.state, digest, options.style);
    return digest;
  });
}

/** The plan of a sweep, from the same worker with no right to write. No lock, ping or record. */
export async function checkSweep(options: SweepOptions): Promise<SweepResult> {
  checkState(options.state, options.root);
  return resultOf(outcomeOf(await runWorker(options.assignmentAt(options.clock()), options)));
}

/** A scheduled run that cannot even begin must still set off the alarm. */
export async function failSweep(error: CoordError, options: RunOptions): Promise<SweepResult> {
  return await supervised(options, () => Promise.reject(error));
}
