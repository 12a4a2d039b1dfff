import { shellWord } from "../../core/escape.ts";
import { statIfPresent } from "../../core/files.ts";
import { counted } from "../../core/words.ts";
import { readQueue } from "../../drafts/plan.ts";
import { type Liveness, liveness } from "../../sweeper/liveness.ts";
import type { Call } from "../call.ts";
import { rootPlace, settingsPlace, URL_VARIABLE } from "../environment.ts";
import { progress } from "../progress.ts";
import { DEFAULT_SETTINGS, readSettings, type Settings } from "../settings.ts";
import { workspaceOf } from "../workspace.ts";
import { faultFrom, type Finding, fine, splitRemedy, warning } from "./finding.ts";
import { jobFindings, livenessFinding } from "./job_findings.ts";
import { mailFindings } from "./mail_findings.ts";

export interface Diagnosis {
  findings: Finding[];
  /** Absent when the state cannot be used. */
  liveness?: Liveness;
}

function settingsFindings(path: string, settings: Settings): Finding[] {
  const file = statIfPresent(path);
  const findings = [
    fine("settings", file ? `the settings in ${path} are valid` : "the settings are the defaults"),
    ...settings.warnings.map((message) => warning("settings", ...splitRemedy(message))),
  ];
  if (settings.savedHealthcheck === undefined) {
    const problem = settings.healthcheck
      ? `the healthcheck is only in ${URL_VARIABLE}, which the job does not get`
      : "no healthcheck is set, so nothing outside this machine notices a dead sweeper";
    return [
      ...findings,
      warning("healthcheck", problem, "coord schedule install --healthcheck URL"),
    ];
  }
  const isPrivate = ((file?.mode ?? 0) & 0o077) === 0;
  return [
    ...findings,
    isPrivate
      ? fine("healthcheck", `a healthcheck is set (${settings.healthcheck!.kind})`)
      : warning("healthcheck", "others can read the ping URL", `chmod 600 ${shellWord(path)}`),
  ];
}

function queueFindings(state: string): Finding[] {
  const { length } = readQueue(state).intents;
  const problem = `${counted(length, "release was", "releases were")} interrupted`;
  return length === 0 ? [] : [warning("drafts", problem, "coord sweep")];
}

/** Runs every check. One that fails becomes a fault, and the others still run. */
export async function diagnose(call: Call): Promise<Diagnosis> {
  using checking = progress("Checking");
  const diagnosis: Diagnosis = { findings: [] };
  const check = async (name: string, run: () => Finding[] | Promise<Finding[]>): Promise<void> => {
    try {
      diagnosis.findings.push(...await run());
    } catch (thrown) {
      diagnosis.findings.push(faultFrom(name, thrown));
    }
  };
  const now = Date.now();
  let settings: Settings | undefined;
  let state: string | undefined;
  await check(
    "settings",
    () => settingsFindings(settingsPlace(call).path, settings = readSettings(call)),
  );
  const { policy, schedule, deadAfter, sweepTimeout } = settings ?? DEFAULT_SETTINGS;
  await check("root", () => mailFindings(rootPlace(call).path, { ...checking, now, policy }));
  await check("state", () => queueFindings(state = workspaceOf(call).state));
  if (state === undefined) return diagnosis;
  const current = settings && { file: settingsPlace(call).path, schedule };
  await check("job", () => jobFindings(state!, current));
  diagnosis.liveness = liveness(state, { now, schedule, deadAfter, sweepTimeout });
  diagnosis.findings.push(livenessFinding(diagnosis.liveness, state));
  return diagnosis;
}
