// Installs the scheduled job as a transaction. Each step records how to undo it, and a failure runs
// those in reverse.
import {
  asCoordError,
  CoordError,
  type ErrorFacts,
  EXIT,
  factsOf,
  failure,
  usageError,
} from "../core/errors.ts";
import { lock } from "../core/lock.ts";
import { runProcess } from "../core/process.ts";
import { scriptOf } from "../core/program.ts";
import { copyProgram } from "../core/stable_program.ts";
import { isoTime, MINUTE } from "../core/time.ts";
import { readSettingsText, withSettings, writeSettingsText } from "../workspace/settings/file.ts";
import { kindFromUrl } from "../workspace/settings/healthcheck.ts";
import { type Settings, settingsFile } from "../workspace/settings/settings.ts";
import { readJobRecord, writeJobRecord } from "../workspace/state/job_record.ts";
import { openState } from "../workspace/state/open_state.ts";
import { earlierRuns, writeScheduledRuns } from "../workspace/state/runs.ts";
import { statePaths } from "../workspace/state/state_paths.ts";
import { requireRoot, type Workspace } from "../workspace/workspace.ts";
import { alarmAdvice } from "./advice.ts";
import { type JobRequest, planJob, type PlannedJob } from "./plan_job.ts";
import type { Definition, Scheduler } from "./scheduler.ts";
import { schedulerNamed } from "./schedulers.ts";
import { isLingering } from "./systemd.ts";

export interface InstallRequest extends JobRequest {
  /** Asks for a new ping URL. It is called only once the job has been planned without error. */
  newUrl?: () => Promise<string | undefined>;
  /**
   * Whether to install without a healthcheck, although nothing would then notice if the job died.
   */
  withoutHealthcheck?: boolean;
}

export interface InstalledJob extends PlannedJob {
  /** What to set at the healthcheck service. Undefined without a healthcheck. */
  advice?: string;
  /** Whether systemd would stop the timer while the user is logged out. */
  needsLinger: boolean;
  /** An error from the job's trial run that does not mean that the job is broken. */
  complaint?: CoordError;
}

type Undo = () => void | Promise<void>;

/**
 * The trial run's errors that do not show the job to be broken. Their cause is in the mail or at
 * the healthcheck service, or is temporary.
 */
const HARMLESS: ErrorFacts["kind"][] = ["partial", "pingRefused", "busy"];

async function chosenUrl(
  { warn }: Workspace,
  request: InstallRequest,
  settings: Settings,
): Promise<string | undefined> {
  const given = await request.newUrl?.();
  if (given !== undefined) return given;
  if (settings.healthcheck && request.withoutHealthcheck) {
    const problem = `the job will ping the healthcheck in ${settings.sources.get("healthcheck")}`;
    warn({ problem, remedy: "remove it there to go without" });
  }
  if (settings.healthcheck || request.withoutHealthcheck) return settings.healthcheck?.url;
  const problem = "without a healthcheck, a job that dies sets off no alarm";
  throw usageError(problem, "give a ping URL", { name: "healthcheck" });
}

/** Replaces a job. The undo is recorded first, since a change that fails halfway needs it too. */
async function replaceJob(
  scheduler: Scheduler,
  name: string,
  definition: Definition,
  undos: Undo[],
): Promise<void> {
  const before = await scheduler.read(name);
  const isSame = JSON.stringify(before) === JSON.stringify(definition);
  if (await scheduler.isLoaded(name) === definition.length > 0 && isSame) return;
  undos.push(() => scheduler.put(name, before));
  await scheduler.put(name, definition);
}

/** Runs the job's exact command once, and returns the error that the run recorded, if any. */
async function trialRun(
  { state, clock }: Workspace,
  { job, settings }: PlannedJob,
): Promise<CoordError | undefined> {
  const started = isoTime(clock());
  const timeout = settings.sweepTimeout + 2 * MINUTE;
  const result = await runProcess(job.command, { env: {}, cwd: "/", timeout });
  const seeLog = `read ${statePaths(state).jobLog}`;
  if (!result.known) return failure(result.reason, seeLog);
  const { code } = result.value;
  if (code === EXIT.ok) return undefined;
  if (code === EXIT.busy) {
    return new CoordError({
      kind: "busy",
      problem: "another sweep was running",
      remedy: `run "coord doctor" later`,
    });
  }
  const { last } = earlierRuns(state);
  const error = last?.exit === code && last.finished_at >= started ? last.error : undefined;
  return error ? new CoordError(error) : failure(`it exited ${code}, and left no record`, seeLog);
}

async function rollBack(undos: Undo[], thrown: unknown): Promise<never> {
  const error = asCoordError(thrown);
  let outcome = "nothing was changed";
  for (const undo of undos.toReversed()) {
    try {
      await undo();
    } catch {
      outcome = `the earlier job could not be put back either, so run "coord doctor"`;
    }
  }
  throw new CoordError({ ...factsOf(error), remedy: `${error.remedy} (${outcome})`, cause: error });
}

async function putInPlace(
  workspace: Workspace,
  planned: PlannedJob,
  { account, variables, url }: InstallRequest & { url?: string },
): Promise<CoordError | undefined> {
  const { job: { name }, kind, scheduler, definition, program, settings } = planned;
  const { root, state, clock } = workspace;
  const { schedule } = settings;
  const file = settingsFile(workspace.settings);
  const text = withSettings(file, readSettingsText(file) ?? "", {
    schedule,
    ...(url && { healthcheck: url }),
  });
  openState(state, root);
  using _lock = await lock(statePaths(state).locks, {
    holder: "another install, or the job's drafting,",
    isLasting: true,
  });
  const earlier = readJobRecord(state);
  const runs = earlierRuns(state);
  const undos: Undo[] = [];
  try {
    undos.push(writeSettingsText(file, text, 0o600));
    await replaceJob(scheduler, name, definition, undos);
    if (earlier && (earlier.scheduler !== kind || earlier.name !== name)) {
      await replaceJob(await schedulerNamed(earlier.scheduler, account), earlier.name, [], undos);
    }
    undos.push(() => writeJobRecord(state, earlier), () => writeScheduledRuns(state, runs));
    writeJobRecord(state, {
      scheduler: kind,
      name,
      schedule,
      installed_at: isoTime(clock()),
      settings: file,
      needs: [program.deno, scriptOf(program, "cli/main"), file, variables.DENO_CERT].filter(
        Boolean,
      ),
      search_path: account.env.PATH,
    });
    const error = await trialRun(workspace, planned);
    if (error && !HARMLESS.includes(error.kind)) {
      throw failure(`the job's trial run failed: ${error.problem}`, error.remedy, error.input);
    }
    // A refused new URL must not replace the saved one, which is a secret and may be stored nowhere
    // else.
    if (error?.kind === "pingRefused" && (settings.savedHealthcheck ?? url) !== url) throw error;
    return error;
  } catch (thrown) {
    return await rollBack(undos, thrown);
  }
}

/**
 * Saves the settings, installs the job and runs it once. If the job does not work, it restores the
 * settings and the earlier job, and throws.
 */
export async function installJob(
  workspace: Workspace,
  request: InstallRequest,
): Promise<InstalledJob> {
  const planned = await planJob(workspace, request);
  const { job: { calendar }, kind, program, settings } = planned;
  const url = await chosenUrl(workspace, request, settings);
  requireRoot(workspace);
  copyProgram(program);
  const complaint = await putInPlace(workspace, planned, { ...request, url });
  const service = url && (settings.healthcheckKind ?? kindFromUrl(url));
  return {
    ...planned,
    complaint,
    needsLinger: kind === "systemd" && !await isLingering(request.account),
    advice: service
      ? alarmAdvice(service, { ...settings, calendar, now: workspace.clock() })
      : undefined,
  };
}
