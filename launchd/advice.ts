import { type Calendar, longestGap, type Timing } from "../core/calendar.ts";
import { exactDuration } from "../core/duration.ts";
import { SECOND } from "../core/time.ts";
import type { HealthcheckKind } from "../workspace/settings/healthcheck.ts";
import { LATE_AFTER } from "../workspace/state/runs.ts";
import { cronFields } from "./cron.ts";

export interface AdviceOptions extends Timing {
  calendar: Calendar;
  deadAfter: number;
  now: number;
}

/**
 * Tells the person what to set at their healthcheck service, so that it raises no alarm while the
 * job is working.
 */
export function alarmAdvice(kind: HealthcheckKind, options: AdviceOptions): string {
  const { calendar, deadAfter, now } = options;
  const gap = longestGap(options, now);
  const [period, grace, longGrace] = [gap, LATE_AFTER, deadAfter].map(exactDuration);
  if (kind === "healthchecks") {
    const zone = options.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    return `At Healthchecks, set the period to ${period} (or the cron expression ` +
      `"${cronFields(calendar)}" in ${zone}) and the grace to ${grace}, or to ${longGrace} for a ` +
      "laptop that sleeps.";
  }
  if (kind === "kuma") {
    return `At Uptime Kuma, set the heartbeat interval to ${(gap + LATE_AFTER) / SECOND} seconds ` +
      `(${period} between runs, and ${grace} of slack), or to ${
        (gap + deadAfter) / SECOND
      } for a ` +
      "laptop that sleeps.";
  }
  return `At the service, set the period to ${period} and the grace to ${grace}, or to ${longGrace} ` +
    "for a laptop that sleeps. It gets a plain GET after each success, and nothing after a failure; " +
    "if it is Healthchecks or Uptime Kuma, set healthcheck_kind.";
}
