import { firingsAfter } from "../launchd/calendar.ts";
import type { Spelling } from "../sweeper/digest/wording.ts";
import { LATE_AFTER } from "../sweeper/evidence.ts";
import type { SweepOptions } from "../sweeper/supervisor.ts";
import { warn } from "./output.ts";
import { workerProgram } from "./program.ts";
import type { Settings } from "./settings.ts";
import type { Workspace } from "./workspace.ts";

export interface SweepRequest extends Workspace, Pick<SweepOptions, "announce"> {
  spelling: Spelling;
  check?: boolean;
  scheduled?: boolean;
}

/** Divides the settings between the supervisor and the worker, which never learns the URL. */
export function sweepOptions(settings: Settings, request: SweepRequest): SweepOptions {
  const { root, state, spelling, announce, check = false, scheduled = false } = request;
  const { policy, healthcheck, sweepTimeout } = settings;
  return {
    root,
    state,
    scheduled,
    healthcheck,
    announce,
    spelling,
    warn,
    clock: Date.now,
    program: workerProgram(),
    timeout: sweepTimeout,
    jobAt(now) {
      const staleAfter = firingsAfter(settings, now, 1)[0] + LATE_AFTER;
      return { now, root, state, policy, check, staleAfter };
    },
  };
}
