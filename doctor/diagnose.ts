import type { Call } from "../cli/arguments/call.ts";
import { settingsPlace, URL_VARIABLE } from "../cli/environment.ts";
import { progress } from "../cli/terminal/progress.ts";
import { mailRoot, workspaceOf } from "../cli/workspace.ts";
import { EXIT } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { statIfPresent } from "../core/files.ts";
import { counted } from "../core/words.ts";
import { readQueue } from "../drafts/plan.ts";
import { BROADCAST } from "../mailbox/names.ts";
import { listMailboxes } from "../mailbox/root.ts";
import { defaultSettings, readSettings, type Settings } from "../settings/settings.ts";
import { readAudit } from "../state/audit.ts";
import { earlierRuns, lastRunByHand } from "../state/runs.ts";
import { statePaths } from "../state/state_paths.ts";
import type { Liveness } from "../sweeper/evidence.ts";
import { liveness } from "../sweeper/liveness.ts";
import { diskFindings } from "./disk_findings.ts";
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

function stateFindings(state: string): Finding[] {
  const { length } = readQueue(state).intents;
  const { damagedLines } = readAudit(state);
  const byHand = lastRunByHand(state);
  const hasFailed = byHand?.exit === EXIT.failed &&
    byHand.finished_at > (earlierRuns(state).last_success_at ?? "");
  return [
    length > 0 &&
    warning(
      "drafts",
      `${counted(length, "release was", "releases were")} interrupted`,
      "coord sweep",
    ),
    damagedLines > 0 && warning(
      "audit",
      `the audit trail ${statePaths(state).audit} has ${counted(damagedLines, "damaged line")}`,
      "restore it from a backup, or delete those lines; the others still count",
    ),
    hasFailed &&
    warning("sweep", `the last sweep by hand failed: ${byHand.problem}`, "coord sweep"),
  ].filter((finding) => finding !== false);
}

function mailFolders(root: string): string[] {
  return [...listMailboxes(root), BROADCAST].flatMap((name) =>
    ["", "/inbox", "/archive"].map((folder) => `${root}/${name}${folder}`)
  );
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
  const effective = settings ?? defaultSettings();
  const { policy, schedule } = effective;
  await check("root", async () => {
    const root = mailRoot(call);
    const findings = mailFindings(root, { ...checking, now, policy });
    return [...findings, ...await diskFindings("root", root, mailFolders(root))];
  });
  await check("state", () => stateFindings(state = workspaceOf(call).state));
  if (state === undefined) return diagnosis;
  const { staged, intents, runs, locks, audit } = statePaths(state);
  await check("state", () => diskFindings("state", state!, [staged, intents, runs, locks, audit]));
  const current = settings && { file: settingsPlace(call).path, schedule };
  await check("job", () => jobFindings(state!, current));
  diagnosis.liveness = liveness(state, { ...effective, now });
  diagnosis.findings.push(livenessFinding(diagnosis.liveness, state));
  return diagnosis;
}
