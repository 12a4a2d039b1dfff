// The install as a transaction: each step notes its undo, and a failure runs them backwards.
import { editFile } from "../core/atomic.ts";
import { MINUTE } from "../core/duration.ts";
import { asCoordError, CoordError, EXIT } from "../core/errors.ts";
import { readExcerpt } from "../core/files.ts";
import { lock } from "../core/lock.ts";
import { runProcess } from "../core/process.ts";
import { isoTime } from "../core/time.ts";
import manifest from "../deno.json" with { type: "json" };
import type { Definition, Scheduler } from "../launchd/scheduler.ts";
import { schedulerNamed } from "../launchd/schedulers.ts";
import { readSettingsText, withSettings } from "../settings/file.ts";
import type { Settings } from "../settings/settings.ts";
import { openState } from "../state/folder.ts";
import { readJobRecord, writeJobRecord } from "../state/job_record.ts";
import { earlierRuns, writeScheduledRuns } from "../state/runs.ts";
import { statePaths } from "../state/state_paths.ts";
import { entryPoint } from "./program.ts";
import { certificateSettings, type PlannedJob, thisAccount } from "./scheduling.ts";
import { progress } from "./terminal/progress.ts";
import type { Workspace } from "./workspace.ts";

export interface InstallOptions extends Workspace {
  /** The settings file, and what it holds now. */
  file: string;
  settings: Settings;
  url?: string;
}

/** How the job's first run ended, and what it complained of. */
export type Trial = [exit: number, complaint: string];

type Undo = () => void | Promise<void>;

/** After these the job works; what is wrong lies in the mail, at the service, or passes. */
const TRIAL_RAN: number[] = [EXIT.ok, EXIT.partial, EXIT.pingRefused, EXIT.busy];

/** The undo is noted first, since a change that fails halfway needs it too. */
async function replaceJob(
  scheduler: Scheduler,
  { name, definition }: { name: string; definition: Definition },
  undos: Undo[],
): Promise<void> {
  const before = await scheduler.read(name);
  const isSame = JSON.stringify(before) === JSON.stringify(definition);
  if (await scheduler.isLoaded(name) === definition.length > 0 && isSame) return;
  undos.push(() => scheduler.put(name, before));
  await scheduler.put(name, definition);
}

/** Runs the job's exact command. */
async function trial(
  { job }: PlannedJob,
  state: string,
  timeout: number,
): Promise<Trial> {
  using _running = progress("Running the job once");
  const result = await runProcess(job.command, {
    env: {},
    cwd: "/",
    timeout: timeout + 2 * MINUTE,
  });
  if (!result.known) return [EXIT.failed, result.reason];
  const lines = readExcerpt(statePaths(state).jobLog, 65536)?.text.trim().split("\n") ?? [];
  const complaint = lines.findLast((line) => line.startsWith("coord: "))?.slice("coord: ".length);
  return [result.value.code, complaint ?? lines[0] ?? result.value.stderr];
}

async function rollBack(undos: Undo[], thrown: unknown): Promise<never> {
  const { message, exitCode } = asCoordError(thrown);
  let outcome = "nothing was changed";
  for (const undo of undos.toReversed()) {
    try {
      await undo();
    } catch {
      outcome = `the earlier job could not be put back either, so run "coord doctor"`;
    }
  }
  throw new CoordError(`${message} (${outcome})`, exitCode);
}

/** Saves the settings, sets up the job and runs it once; or changes nothing, and throws. */
export async function installJob(planned: PlannedJob, options: InstallOptions): Promise<Trial> {
  const { job: { name }, kind, scheduler, definition, schedule, program } = planned;
  const { root, state, file, settings, url } = options;
  const text = withSettings(file, readSettingsText(file) ?? "", {
    schedule,
    ...(url && { healthcheck: url }),
  });
  openState(state, root);
  using _lock = await lock(statePaths(state).locks, { holder: "another install" });
  const earlier = readJobRecord(state);
  const runs = earlierRuns(state);
  const undos: Undo[] = [];
  try {
    undos.push(editFile(file, text, 0o600));
    await replaceJob(scheduler, { name, definition }, undos);
    if (earlier && (earlier.scheduler !== kind || earlier.name !== name)) {
      const former = await schedulerNamed(earlier.scheduler, thisAccount());
      await replaceJob(former, { name: earlier.name, definition: [] }, undos);
    }
    undos.push(() => writeJobRecord(state, earlier));
    undos.push(() => writeScheduledRuns(state, runs));
    writeJobRecord(state, {
      scheduler: kind,
      name,
      schedule,
      installed_at: isoTime(Date.now()),
      settings: file,
      needs: [
        program.deno,
        entryPoint(program),
        file,
        ...[certificateSettings().DENO_CERT ?? []].flat(),
      ],
      copied_version: program.copies.length > 0 && program.bundled ? manifest.version : undefined,
    });
    const [exit, complaint] = await trial(planned, state, settings.sweepTimeout);
    if (!TRIAL_RAN.includes(exit)) throw new CoordError(`the job's trial run failed: ${complaint}`);
    // A mistyped URL must not cost the one that works, which is a secret and may be nowhere else.
    if (
      exit === EXIT.pingRefused && settings.savedHealthcheck && settings.savedHealthcheck !== url
    ) {
      throw new CoordError(complaint, exit);
    }
    return [exit, complaint];
  } catch (thrown) {
    return await rollBack(undos, thrown);
  }
}
