import { firingsAfter } from "../core/calendar.ts";
import type { CommandStyle } from "../digest/wording.ts";
import type { Settings } from "../settings/settings.ts";
import { LATE_AFTER } from "../sweeper/evidence.ts";
import type { SweepOptions } from "../sweeper/supervisor.ts";
import { workerProgram } from "./program.ts";
import { warn } from "./terminal/output.ts";
import type { Workspace } from "./workspace.ts";

export interface SweepRequest extends Workspace, Pick<SweepOptions, "announce"> {
  style: CommandStyle;
  check?: boolean;
  scheduled?: boolean;
}

/** Divides the settings between the supervisor and the worker, which never learns the URL. */
export function sweepOptions(settings: Settings, request: SweepRequest): SweepOptions {
  const { root, state, style, announce, check = false, scheduled = false } = request;
  const { policy, healthcheck, sweepTimeout } = settings;
  return {
    root,
    state,
    scheduled,
    healthcheck,
    announce,
    style,
    warn,
    clock: Date.now,
    program: workerProgram(),
    timeout: sweepTimeout,
    assignmentAt(now) {
      const staleAfter = firingsAfter(settings, now, 1)[0] + LATE_AFTER;
      return { now, root, state, policy, check, staleAfter };
    },
  };
}
