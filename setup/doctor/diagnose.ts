import { type Profile, profilesOf } from "../../agents/install/installed.ts";
import { asCoordError, EXIT } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import { counted, someOf } from "../../core/words.ts";
import { readQueue } from "../../drafts/acknowledgements/queue.ts";
import { everyMailbox } from "../../mailbox/kinds.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { type Liveness, workspaceLiveness } from "../../sweeper/liveness.ts";
import { syncStatus } from "../../sweeper/sync.ts";
import { DEFAULT_POLICY } from "../../workspace/settings/policy.ts";
import { readSettings, type Settings } from "../../workspace/settings/settings.ts";
import { checkState } from "../../workspace/state/check_state.ts";
import { readLog } from "../../workspace/state/read_log.ts";
import { earlierRuns, lastRunByHand, problemOf } from "../../workspace/state/runs.ts";
import { isAhead } from "../../workspace/state/settlings.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import {
  type ProgressOptions,
  requireRoot,
  scanOptionsOf,
  type SettingsSource,
  type Workspace,
} from "../../workspace/workspace.ts";
import { diskFindings } from "./disk_findings.ts";
import { fault, type Finding, okFinding, warning } from "./finding.ts";
import { profileFindings } from "./host_findings.ts";
import { jobFindings, livenessFinding } from "./job_findings.ts";
import { machineFindings, syncFindings } from "./machine_findings.ts";
import { mailFindings } from "./mail_findings.ts";
import type { Installed } from "./old_program.ts";
import { draftingFindings, notifyFindings } from "./reach_findings.ts";

export interface Diagnosis {
  findings: Finding[];
  /** Undefined if the state folder cannot be used. */
  liveness?: Liveness;
}

function settingsFindings({ path = "", url }: SettingsSource, settings: Settings): Finding[] {
  const file = statTarget(path);
  const findings = [
    okFinding(
      "settings",
      file ? `the settings in ${path} are valid` : "the settings are the defaults",
    ),
    ...settings.warnings.map(({ problem, remedy }) => warning("settings", problem, remedy)),
  ];
  if (settings.savedHealthcheck === undefined) {
    const problem = url
      ? `the healthcheck is only in ${url.source}, which the job does not get`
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
      ? okFinding("healthcheck", `a healthcheck is set (${settings.healthcheck!.kind})`)
      : warning("healthcheck", "others can read the ping URL", `chmod 600 ${shellWord(path)}`),
  ];
}

function stateFindings(workspace: Workspace): Finding[] {
  const { state, clock } = workspace;
  const { intents: { length }, settlings } = readQueue(state);
  const ahead = settlings.filter((decision) => isAhead(decision, clock()))
    .map(({ mailbox, sender, at }) => `${mailbox} → ${sender} on ${at.slice(0, 10)}`);
  const { damagedLines, failure } = readLog(workspace);
  if (failure) throw failure;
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
    ahead.length > 0 && warning(
      "clock",
      `a release or rejection is dated in the future: ${someOf([...new Set(ahead)], 3)}`,
      "check the clock; meanwhile it holds back no new draft, and your next decision replaces it",
    ),
    damagedLines > 0 && warning(
      "audit",
      `the log ${statePaths(state).log} has ${counted(damagedLines, "damaged line")}`,
      "restore it from a backup, or delete those lines; the others still count",
    ),
    hasFailed &&
    warning("sweep", `the last sweep by hand failed: ${problemOf(byHand)}`, "coord sweep"),
  ].filter((finding) => finding !== false);
}

function mailFolders(root: string): string[] {
  return everyMailbox(listMailboxes(root)).flatMap((name) =>
    ["", "/inbox", "/archive"].map((folder) => `${root}/${name}${folder}`)
  );
}

/** Runs all of doctor's checks. A check that throws becomes a fault, and the others still run. */
export async function diagnose(
  workspace: Workspace,
  { account, program, onProgress }: ProgressOptions & Installed,
): Promise<Diagnosis> {
  const findings: Finding[] = [];
  const check = async (name: string, run: () => Finding[] | Promise<Finding[]>): Promise<void> => {
    try {
      findings.push(...await run());
    } catch (thrown) {
      const { problem, remedy, input } = asCoordError(thrown);
      findings.push({ ...fault(name, problem, remedy), input });
    }
  };
  let settings: Settings | undefined;
  await check(
    "settings",
    () => settingsFindings(workspace.settings, settings = readSettings(workspace.settings)),
  );
  await check("root", async () => {
    const { root } = workspace;
    requireRoot(workspace);
    const mail = mailFindings(root, {
      ...scanOptionsOf(workspace, { onProgress }),
      policy: settings?.policy ?? DEFAULT_POLICY,
      hold: settings?.hold ?? [],
    });
    return [
      ...mail,
      ...await diskFindings("root", root, mailFolders(root)),
      ...machineFindings(workspace),
    ];
  });
  await check(
    "sync",
    async () => syncFindings(settings && await syncStatus(workspace, settings), workspace.clock()),
  );
  let profiles: Profile[] = [];
  await check("hooks", () => {
    if (workspace.settings.home) profiles = profilesOf(account());
    return [];
  });
  for (const profile of profiles) {
    await check("hooks", () => profileFindings(profile, program, workspace.root));
  }
  let isUsable = false;
  await check("state", () => {
    checkState(workspace.state, workspace.root);
    isUsable = true;
    return stateFindings(workspace);
  });
  if (!isUsable) return { findings };
  const { state } = workspace;
  const { staged, intents, runs, locks, log } = statePaths(state);
  await check("state", () => diskFindings("state", state, [staged, intents, runs, locks, log]));
  await check("notify", () => settings ? notifyFindings(workspace, settings) : []);
  await check("drafting", () => settings ? draftingFindings(workspace, settings, account) : []);
  const current = settings && { file: workspace.settings.path, schedule: settings.schedule };
  await check("job", () => jobFindings(state, { account, program }, current));
  const verdict = workspaceLiveness(workspace);
  return { findings: [...findings, livenessFinding(verdict, state)], liveness: verdict };
}
