import { HOUR, longDuration, MINUTE } from "../core/duration.ts";
import { causeOf, EXIT } from "../core/errors.ts";
import { known, type Measured, unknown } from "../core/measured.ts";
import { localTime } from "../core/time.ts";
import { firingsAfter } from "../launchd/calendar.ts";
import { readJobRecord } from "../state/job.ts";
import { readScheduledRuns, type ScheduledRuns } from "../state/runs.ts";

/** How long after it is due a run may still start without being late. */
export const LATE_AFTER = HOUR;
// Room for the lock, the ping's retries, and a clock that is nudged.
const SLACK = 2 * MINUTE;

/** Whether the scheduled sweep runs. */
export interface Liveness {
  /** `late` is what a closed laptop looks like; `dead` and `failing` call for a person. */
  state: "not scheduled" | "alive" | "late" | "dead" | "failing";
  /** The evidence, in words. */
  detail: string;
  /** The failed run's own complaint. It may hold a file name from mail, and so is untrusted. */
  cause?: string;
}

/** The options of {@link liveness}. Times and durations are in milliseconds. */
export interface LivenessOptions {
  /** The time to judge at. */
  now: number;
  /** The five-field cron expression. */
  schedule: string;
  /** How long without a success turns late into dead. */
  deadAfter: number;
  /** How long a sweep may take. */
  sweepTimeout: number;
}

function failure(runs: ScheduledRuns, { now, sweepTimeout }: LivenessOptions): string | undefined {
  const { last, unfinished_since } = runs;
  const started = unfinished_since === undefined ? undefined : Date.parse(unfinished_since);
  if (started !== undefined && now - started > sweepTimeout + SLACK) {
    return `its run of ${localTime(started)} never finished`;
  }
  if (last === undefined || last.exit === EXIT.ok) return undefined;
  const when = localTime(Date.parse(last.finished_at));
  return `its run of ${when} exited ${last.exit}`;
}

function installedAt(state: string): Measured<string | undefined> {
  try {
    return known(readJobRecord(state)?.installed_at);
  } catch (error) {
    return unknown(causeOf(error));
  }
}

/** Judges the scheduled sweep from a state's records. Sweeps by hand count for nothing. */
export function liveness(state: string, options: LivenessOptions): Liveness {
  const { now, schedule, deadAfter } = options;
  const [runs, installed] = [readScheduledRuns(state), installedAt(state)];
  if (!runs.known) return { state: "failing", detail: runs.reason };
  if (!installed.known) return { state: "failing", detail: installed.reason };
  const { last, last_success_at, unfinished_since } = runs.value;
  const since = last_success_at ?? installed.value ?? unfinished_since ?? last?.finished_at;
  if (since === undefined) return { state: "not scheduled", detail: "no sweep is scheduled" };
  const times = [since, last?.finished_at, unfinished_since];
  if (times.some((time) => time !== undefined && Date.parse(time) > now + SLACK)) {
    return {
      state: "failing",
      detail: "its last run is dated in the future: the clock was set back",
    };
  }
  const failed = failure(runs.value, options);
  if (failed) return { state: "failing", detail: failed, cause: last?.problem };
  const silence = Math.max(0, now - Date.parse(since));
  const [due] = firingsAfter(schedule, Date.parse(since), 1);
  const history = last_success_at
    ? `it last succeeded ${longDuration(silence)} ago`
    : `it has not succeeded in ${longDuration(silence)}`;
  if (now - due <= LATE_AFTER) {
    return { state: "alive", detail: `${history}, and the next run is due ${localTime(due)}` };
  }
  const detail = `${history}, and a run was due ${localTime(due)}`;
  return { state: silence >= deadAfter ? "dead" : "late", detail };
}

/** The line for a digest or an agent, without the untrusted cause; undefined when all is well. */
export function alarmOf({ state, detail }: Liveness): string | undefined {
  if (state !== "dead" && state !== "failing") return undefined;
  return `The scheduled sweep is ${state}: ${detail}. Run "coord doctor".`;
}
