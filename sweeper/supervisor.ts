// A sweep has two processes. This one, the supervisor, takes the lock, pings and records the run.
// The worker, which has few permissions, reads the mail.
import { firingsAfter } from "../core/calendar.ts";
import { asCoordError, CoordError, EXIT, factsOf, failure } from "../core/errors.ts";
import { lock } from "../core/lock.ts";
import { isoTime } from "../core/time.ts";
import { recoverReleases } from "../drafts/acknowledgements/decide.ts";
import { readIntents } from "../drafts/acknowledgements/staging.ts";
import { GapError } from "../mailbox/gaps.ts";
import { Checkouts } from "../mailbox/presence.ts";
import { listMailboxes } from "../mailbox/root.ts";
import type { Healthcheck } from "../workspace/settings/healthcheck.ts";
import { loadSettings, salvageHealthcheck, type Settings } from "../workspace/settings/settings.ts";
import { checkState } from "../workspace/state/check_state.ts";
import { clearLeftovers, lockQueue, openState } from "../workspace/state/open_state.ts";
import { failureKeys, readPrepared } from "../workspace/state/prepared.ts";
import {
  LATE_AFTER,
  recordRunByHand,
  recordScheduledEnd,
  recordScheduledStart,
} from "../workspace/state/runs.ts";
import { statePaths } from "../workspace/state/state_paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { channelsOf } from "./channels.ts";
import { saveDigest } from "./digest/save.ts";
import type { Digest } from "./digest/types.ts";
import { type CommandStyle, syncFaultText } from "./digest/wording.ts";
import { Heartbeat, type PingResult } from "./heartbeat.ts";
import { notifyOfSweep } from "./notify.ts";
import type { WorkerResult } from "./protocol.ts";
import { runWorker, type WorkerOptions } from "./run_worker.ts";
import type { PingSummary } from "./services.ts";
import { syncStatus } from "./sync.ts";

export interface SweepRequest extends Pick<WorkerOptions, "program" | "announce"> {
  /**
   * Whether the scheduler started this sweep. Only such a sweep pings, and counts as a sign of
   * life.
   */
  scheduled?: boolean;
  /** Whether to only plan. The worker then may not write, and there is no lock, ping or record. */
  check?: boolean;
  style: CommandStyle;
  /** The environment in which a desktop notification is sent. */
  env?: Record<string, string>;
  /** Drafts answers, once a scheduled sweep has ended. */
  prepare?(settings: Settings): Promise<void>;
  /**
   * An error in the command line itself. A scheduled sweep reports it by a failure ping, since
   * nobody reads its output.
   */
  refusal?: CoordError;
}

export interface SweepResult {
  digest?: Digest;
  /**
   * What became of the ping. `by-hand` means that there is a healthcheck, but this sweep was not
   * scheduled.
   */
  ping: PingResult["status"] | "by-hand";
  /** What went wrong, the most serious first. */
  errors: CoordError[];
}

type Ending = { digest?: Digest; error?: CoordError };

function outcomeOf(digest: Digest): Ending {
  const { sync } = digest;
  if (sync?.fault) return { digest, error: failure(syncFaultText(sync), sync.fault.remedy) };
  const gap = digest.skipped.find(({ unreadable }) => unreadable);
  return {
    digest,
    error: gap && new GapError({ ...gap, path: `the sweep is partial: ${gap.path}` }),
  };
}

function summaryOf({ digest, error }: Ending): PingSummary {
  const figures = digest &&
    { ...digest.totals, drafts: digest.drafts.waiting, skipped: digest.skipped.length };
  return { exit: error?.exitCode ?? EXIT.ok, figures: figures ?? {} };
}

function resultOf({ digest, error }: Ending, ping?: PingResult): SweepResult {
  const errors = error ? [error] : [];
  if (ping?.status === "refused") {
    const problem = `the ping was not accepted: ${ping.problem}`;
    errors.push(new CoordError({ kind: "pingRefused", problem, remedy: ping.remedy }));
  }
  return { digest, ping: ping?.status ?? "not-sent", errors };
}

/**
 * Takes the run lock and does the work. It then pings and records the run, whether or not the work
 * succeeded.
 */
async function supervised(
  workspace: Workspace,
  { scheduled, healthcheck }: { scheduled?: boolean; healthcheck?: Healthcheck },
  work: (now: number, heartbeat?: Heartbeat) => Promise<Digest>,
): Promise<SweepResult> {
  const { root, state, clock } = workspace;
  const heartbeat = scheduled && healthcheck ? new Heartbeat(healthcheck) : undefined;
  const pinged = async (outcome: Ending): Promise<SweepResult> =>
    resultOf(outcome, await heartbeat?.finish(summaryOf(outcome)));
  let runLock: Disposable;
  try {
    // The root is checked first, so that a mistyped one does not leave a state folder behind.
    if (!scheduled && !checkState(state, root)) listMailboxes(root);
    openState(state, root);
    runLock = await lock(statePaths(state).runLock, { holder: "another sweep", isLasting: true });
  } catch (thrown) {
    const error = asCoordError(thrown);
    // If another sweep holds the lock, that one sends the ping.
    return error.kind === "busy" ? resultOf({ error }) : await pinged({ error });
  }
  using _held = runLock;
  const started = clock();
  let outcome: Ending;
  try {
    if (scheduled) recordScheduledStart(state, started);
    outcome = outcomeOf(await work(started, heartbeat));
  } catch (thrown) {
    outcome = { error: asCoordError(thrown) };
  }
  const result = await pinged(outcome);
  const error = result.errors.at(0);
  try {
    (scheduled ? recordScheduledEnd : recordRunByHand)(state, {
      started_at: isoTime(started),
      finished_at: isoTime(clock()),
      exit: error?.exitCode ?? EXIT.ok,
      error: error && factsOf(error),
      stale_after: result.digest?.stale_after ?? undefined,
    });
    return result;
  } catch (thrown) {
    return outcome.error ? result : await pinged({ ...outcome, error: asCoordError(thrown) });
  }
}

/**
 * Runs a sweep: it stages and withdraws acknowledgements, saves the digest, and if scheduled, pings
 * and notifies.
 */
export async function sweep(workspace: Workspace, request: SweepRequest): Promise<SweepResult> {
  const { scheduled, check = false, style, refusal } = request;
  let settings: Settings;
  try {
    if (refusal) throw refusal;
    settings = loadSettings(workspace);
  } catch (error) {
    if (!scheduled || check) throw error;
    const healthcheck = salvageHealthcheck(workspace.settings);
    return await supervised(workspace, { scheduled, healthcheck }, () => Promise.reject(error));
  }
  const { root, state, machine } = workspace;
  const { policy, healthcheck, proposeDaily, sweepTimeout: timeout } = settings;
  const channels = scheduled ? channelsOf(state, settings, request.env ?? {}) : [];
  const measure = async (
    now: number,
    check: boolean,
    announce = request.announce,
  ): Promise<WorkerResult> => {
    const assignment = {
      ...{ now, root, state, machine, policy, check },
      staleAfter: firingsAfter(settings, now, 1)[0] + LATE_AFTER,
      checkouts: new Checkouts(workspace).measure(),
      listEvents: channels.length > 0,
      listDrafts: settings.notifyUrl !== undefined || proposeDaily > 0,
    };
    const [swept, sync] = await Promise.all([
      runWorker(assignment, { ...request, announce, timeout }),
      syncStatus(workspace, settings),
    ]);
    return {
      ...swept,
      digest: { ...swept.digest, sync, prepared: readPrepared(state, proposeDaily) },
    };
  };
  if (check) {
    checkState(state, root);
    return resultOf(outcomeOf((await measure(workspace.clock(), true)).digest));
  }
  let events: WorkerResult["events"];
  const result = await supervised(workspace, { scheduled, healthcheck }, async (now, heartbeat) => {
    heartbeat?.start();
    clearLeftovers(state, now);
    // Interrupted releases are completed here. The worker leaves alone any that cannot be.
    if (readIntents(state).length > 0) {
      try {
        using _lock = await lockQueue(state, timeout);
        recoverReleases(workspace);
      } catch (error) {
        workspace.warn(asCoordError(error));
      }
    }
    const swept = await measure(now, false);
    // The supervisor saves the digest, since its file may be a link into a folder that the worker
    // may not write to.
    saveDigest(state, swept.digest, style);
    events = swept.events;
    return swept.digest;
  });
  if (!scheduled) return healthcheck ? { ...result, ping: "by-hand" } : result;

  // The sweep has ended, pinged and released its lock, so nothing below can make it fail.
  let { digest } = result;
  if (digest && proposeDaily > 0) {
    try {
      await request.prepare?.(settings);
      const after = await measure(workspace.clock(), true, () => {});
      digest = {
        ...after.digest,
        drafts: { ...digest.drafts, waiting: after.digest.drafts.waiting },
      };
      events = after.events && { ...after.events, failed: failureKeys(state) };
      saveDigest(state, digest, style);
    } catch (thrown) {
      workspace.warn(asCoordError(thrown));
    }
  }
  if (digest && events) await notifyOfSweep(workspace, channels, { digest, events });
  return { ...result, digest };
}
