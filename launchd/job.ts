import type { Calendar } from "../core/calendar.ts";
import { usageError } from "../core/errors.ts";
import { isInert } from "../core/escape.ts";
import { shortHash } from "../core/hash.ts";
import { realPath } from "../core/paths.ts";
import { commandLine, type Program } from "../core/program.ts";
import { statePaths } from "../workspace/state/state_paths.ts";

/** The scheduled job, in a form that does not depend on the scheduler. */
export interface Job {
  name: string;
  calendar: Calendar;
  command: string[];
}

export interface JobParts {
  program: Program;
  /** The arguments of a scheduled sweep of this workspace. */
  args: string[];
  /** Environment variables for the job, besides those in `program.env`. */
  env: Record<string, string>;
  state: string;
}

// A shell script that runs the job with its output in the log file `$0`. Each run replaces the log,
// which bounds its size even if coord cannot start. If the log cannot be written the sweep still
// runs, and can report that fault.
const LOG_AND_RUN = 'cd /; true >"$0" && exec >"$0" 2>&1; exec "$@"';

export const JOB_PREFIX = "coord-sweep-";

/** The name of a root's job. Each root has one. */
export function jobName(root: string): string {
  return JOB_PREFIX + shortHash(realPath(root));
}

export function jobCommand({ program, args, env, state }: JobParts): string[] {
  const command = [
    ...[
      "/usr/bin/env",
      "-i",
      ...Object.entries({ ...program.env, ...env }).map(([name, value]) => `${name}=${value}`),
    ],
    ...["/bin/sh", "-c", LOG_AND_RUN, statePaths(state).jobLog],
    ...commandLine(program),
    ...args,
  ];
  const unfit = command.find((word) => !isInert(word));
  if (unfit === undefined) return command;
  throw usageError(
    `no scheduler can carry the control character in ${unfit}`,
    "rename that folder",
  );
}
