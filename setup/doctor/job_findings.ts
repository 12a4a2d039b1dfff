import { shellWord } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import { schedulerNamed } from "../../launchd/schedulers.ts";
import { isLingering } from "../../launchd/systemd.ts";
import type { Liveness } from "../../sweeper/liveness.ts";
import { readJobRecord } from "../../workspace/state/job_record.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import { fault, type Finding, okFinding, warning } from "./finding.ts";
import { type Installed, isOtherBuild } from "./old_program.ts";

const INSTALL = "coord schedule install";

/**
 * Checks the scheduled job. `current` is undefined if the settings are invalid, and the job is then
 * not compared with them.
 */
export async function jobFindings(
  state: string,
  { account, program }: Installed,
  current?: { file?: string; schedule: string },
): Promise<Finding[]> {
  const record = readJobRecord(state);
  if (record === undefined) return [];
  const { name, scheduler: kind, schedule, needs, settings } = record;
  const scheduler = await schedulerNamed(kind, account());
  const isLoaded = (await scheduler.read(name)).length > 0 && await scheduler.isLoaded(name);
  const findings = [
    isLoaded
      ? okFinding("job", `${kind} has the job ${name}, for "${schedule}"`)
      : fault("job", `the job ${name} is not loaded in ${kind}`, INSTALL),
    ...needs.filter((path) => !statTarget(path))
      .map((path) => fault("job", `the job points at ${path}, which does not exist`, INSTALL)),
  ];
  if (current && current.file !== settings) {
    const problem = `the job reads ${settings}, which this check did not`;
    findings.push(warning("job", problem, `run "coord doctor --config ${shellWord(settings)}"`));
  } else if (current && current.schedule !== schedule) {
    const problem = `the job runs at "${schedule}", but the settings say "${current.schedule}"`;
    findings.push(fault("job", problem, INSTALL));
  }
  const script = needs.find((path) => /\/cli\/main\.[jt]s$/.test(path));
  if (script && isOtherBuild(script, program)) {
    findings.push(fault("job", `the job runs another version of coord, ${script}`, "coord setup"));
  }
  if (kind === "systemd" && !await isLingering(account())) {
    findings.push(
      warning("linger", "the timer stops while you are logged out", "loginctl enable-linger"),
    );
  }
  return findings;
}

export function livenessFinding({ state, detail, cause }: Liveness, folder: string): Finding {
  const problem = `the scheduled sweep is ${state}: ${detail}${cause ? `: ${cause}` : ""}`;
  const rerun = `then "${INSTALL}" reloads the job and runs it once`;
  const log = statePaths(folder).jobLog;
  switch (state) {
    case "alive":
      return okFinding("liveness", problem);
    case "not scheduled":
      return warning("liveness", detail, INSTALL);
    case "late":
      return warning("liveness", problem, `if the machine was awake then, read ${log}; ${rerun}`);
    default:
      return fault("liveness", problem, `read ${log} and mend the cause; ${rerun}`);
  }
}
