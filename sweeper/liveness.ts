import { firingsAfter } from "../core/calendar.ts";
import { longDuration } from "../core/duration.ts";
import { causeOf, EXIT } from "../core/errors.ts";
import { localTime, MINUTE } from "../core/time.ts";
import { settingsOrDefaults } from "../workspace/settings/settings.ts";
import { readJobRecord } from "../workspace/state/job_record.ts";
import { LATE_AFTER, problemOf, readScheduledRuns } from "../workspace/state/runs.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Extra time allowed for waiting on the lock, retrying the ping, and small clock corrections. */
const SLACK = 2 * MINUTE;

/** Whether the scheduled sweep is running as it should. */
export interface Liveness {
  /** A closed laptop is `late`. `dead` and `failing` need the person's attention. */
  state: "not scheduled" | "alive" | "late" | "dead" | "failing";
  /** The evidence, in words. */
  detail: string;
  /**
   * The failed run's own error message. It may hold a file name from the mail, and so is untrusted.
   */
  cause?: string;
}

/**
 * A warning for a digest or an agent if the sweep is dead or failing, and otherwise undefined. It
 * leaves out the untrusted `cause`.
 */
export function alarmOf({ state, detail }: Liveness): string | undefined {
  if (state !== "dead" && state !== "failing") return undefined;
  return `The scheduled sweep is ${state}: ${detail}. Run "coord doctor".`;
}

/** The options of {@link liveness}. Times and durations are in milliseconds. */
export interface LivenessOptions {
  /** The current time. */
  now: number;
  /** The five-field cron expression. */
  schedule: string;
  /** The time zone in which the scheduler reads the schedule. The default is this process's. */
  zone?: string;
  /** How long without a success it takes for `late` to become `dead`. */
  deadAfter: number;
  /** How long a sweep may take. */
  sweepTimeout: number;
}

function failing(detail: string, cause?: string): Liveness {
  return { state: "failing", detail, cause };
}

/**
 * Works out whether the scheduled sweep is alive, from the records in a state folder. Sweeps run by
 * hand do not count.
 */
export function liveness(state: string, options: LivenessOptions): Liveness {
  const { now, deadAfter, sweepTimeout } = options;
  const runs = readScheduledRuns(state);
  if (!runs.known) return failing(runs.reason);
  let installed: string | undefined;
  try {
    installed = readJobRecord(state)?.installed_at;
  } catch (error) {
    return failing(causeOf(error));
  }
  const { last, last_success_at, unfinished_since } = runs.value;
  // The time of the last success, or else of the first sign that the job exists.
  const since = Date.parse(
    last_success_at ?? installed ?? unfinished_since ?? last?.finished_at ?? "",
  );
  if (Number.isNaN(since)) return { state: "not scheduled", detail: "no sweep is scheduled" };
  const started = Date.parse(unfinished_since ?? "");
  const finished = Date.parse(last?.finished_at ?? "");
  if ([since, started, finished].some((time) => time > now + SLACK)) {
    return failing("its last run is dated in the future: the clock was set back");
  }
  if (now - started > sweepTimeout + SLACK) {
    return failing(`its run of ${localTime(started)} never finished`, problemOf(last));
  }
  if (last && last.exit !== EXIT.ok) {
    return failing(`its run of ${localTime(finished)} exited ${last.exit}`, problemOf(last));
  }
  // The last run's own due time is preferred, since that run knew the job's real schedule and time
  // zone.
  const due = Date.parse(last?.stale_after ?? "") - LATE_AFTER ||
    firingsAfter(options, since, 1)[0];
  const silence = longDuration(Math.max(0, now - since));
  const history = last_success_at
    ? `it last succeeded ${silence} ago`
    : `it has not succeeded in ${silence}`;
  if (now - due <= LATE_AFTER) {
    return { state: "alive", detail: `${history}, and the next run is due ${localTime(due)}` };
  }
  const detail = `${history}, and a run was due ${localTime(due)}`;
  return { state: now - since >= deadAfter ? "dead" : "late", detail };
}

/**
 * `liveness` for a workspace. Invalid settings give the defaults, since they make the sweep fail,
 * and that must still be reported.
 */
export function workspaceLiveness({ state, settings, clock }: Workspace): Liveness {
  return liveness(state, { ...settingsOrDefaults(settings), now: clock() });
}
