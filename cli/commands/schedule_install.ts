import { exactDuration, MINUTE } from "../../core/duration.ts";
import { asCoordError, CoordError, EXIT, usageError } from "../../core/errors.ts";
import { readExcerpt } from "../../core/files.ts";
import { lock } from "../../core/lock.ts";
import { orNull } from "../../core/measured.ts";
import { runProcess } from "../../core/process.ts";
import { readLines } from "../../core/streams.ts";
import { isoTime } from "../../core/time.ts";
import manifest from "../../deno.json" with { type: "json" };
import { longestGap } from "../../launchd/calendar.ts";
import type { Definition, Scheduler } from "../../launchd/scheduler.ts";
import { schedulerNamed } from "../../launchd/schedulers.ts";
import { lingers } from "../../launchd/systemd.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { openState } from "../../state/folder.ts";
import { readJobRecord, writeJobRecord } from "../../state/job.ts";
import { statePaths } from "../../state/paths.ts";
import { readScheduledRuns, writeScheduledRuns } from "../../state/runs.ts";
import { LATE_AFTER } from "../../sweeper/liveness.ts";
import type { Call } from "../call.ts";
import { editFile } from "../edit_file.ts";
import { settingsPlace } from "../environment.ts";
import { atMostOne } from "../flag_values.ts";
import { makeLasting } from "../lasting_program.ts";
import { printAside, warn } from "../output.ts";
import { entryPoint } from "../program.ts";
import { progress } from "../progress.ts";
import { say, suggest } from "../say.ts";
import { planJob, type PlannedJob, thisHost, timingNotes } from "../scheduling.ts";
import { pingUrl } from "../setting_values.ts";
import { loadSettings, type Settings } from "../settings.ts";
import { readSettingsText, withSettings } from "../settings_file.ts";
import { spellingOf, workspaceOf } from "../workspace.ts";

type Undo = () => void | Promise<void>;

/** After these the job works; what is wrong lies in the mail, at the service, or passes. */
const TRIAL_RAN: number[] = [EXIT.ok, EXIT.partial, EXIT.pingRefused, EXIT.busy];

async function chosenUrl(call: Call, settings: Settings): Promise<string | undefined> {
  let given = call.values.healthcheck;
  if (given === "-") {
    if (Deno.stdin.isTerminal()) printAside(["Paste the ping URL, and press Enter:"]);
    given = (await readLines(Deno.stdin.readable, { unfinished: true }).next()).value ?? "";
  }
  if (given !== undefined) {
    const url = pingUrl(given);
    if (!url.known) throw usageError(`--healthcheck: ${url.reason}`);
    return url.value;
  }
  if (settings.healthcheck && call.switches["no-healthcheck"]) {
    warn(
      `the job will ping the healthcheck in ${
        settings.sources.get("healthcheck")
      }; remove it there to go without`,
    );
  }
  if (settings.healthcheck || call.switches["no-healthcheck"]) return settings.healthcheck?.url;
  throw usageError(
    "without a healthcheck, a job that dies sets off no alarm; give a ping URL with " +
      "--healthcheck URL (or - to paste it), or accept that with --no-healthcheck",
  );
}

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

/** Runs the job's exact command. Returns its exit code, and what it complained of. */
async function trial(
  { job }: PlannedJob,
  state: string,
  timeout: number,
): Promise<[number, string]> {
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

function alarmAdvice(schedule: string, { deadAfter }: Settings): string {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return `At the service, set the period to ${exactDuration(longestGap(schedule, Date.now()))} ` +
    `(or the cron expression "${schedule}" in ${zone}) and the grace to ` +
    `${exactDuration(LATE_AFTER)}, or to ${exactDuration(deadAfter)} for a laptop that sleeps.`;
}

export async function run(call: Call): Promise<number> {
  atMostOne(call, ["--healthcheck", "--no-healthcheck"]);
  const settings = loadSettings(call, { mayBeAbsent: true });
  const { root, state } = workspaceOf(call);
  const planned = await planJob(call, { root, state, schedule: settings.schedule });
  const { job: { name }, kind, scheduler, definition, schedule, program } = planned;
  const url = await chosenUrl(call, settings);
  listMailboxes(root);
  const file = settingsPlace(call).path;
  const text = withSettings(file, readSettingsText(file) ?? "", {
    schedule,
    ...(url && { healthcheck: url }),
  });

  openState(state, root);
  using _lock = await lock(statePaths(state).locks, { holder: "another install" });
  const earlier = readJobRecord(state);
  const earlierRuns = orNull(readScheduledRuns(state)) ?? {};
  const copied = makeLasting(program);
  const undos: Undo[] = [];
  let exit: number, complaint: string;
  try {
    undos.push(editFile(file, text, 0o600));
    await replaceJob(scheduler, { name, definition }, undos);
    if (earlier && (earlier.scheduler !== kind || earlier.name !== name)) {
      const former = schedulerNamed(earlier.scheduler, thisHost());
      await replaceJob(former, { name: earlier.name, definition: [] }, undos);
    }
    undos.push(() => writeJobRecord(state, earlier));
    undos.push(() => writeScheduledRuns(state, earlierRuns));
    writeJobRecord(state, {
      scheduler: kind,
      name,
      schedule,
      installed_at: isoTime(Date.now()),
      settings: file,
      needs: [program.deno, entryPoint(program), file],
      copied_version: program.copies.length > 0 && program.bundled ? manifest.version : undefined,
    });
    [exit, complaint] = await trial(planned, state, settings.sweepTimeout);
    if (!TRIAL_RAN.includes(exit)) throw new CoordError(`the job's trial run failed: ${complaint}`);
    // A mistyped URL must not cost the one that works, which is a secret and may be nowhere else.
    if (
      exit === EXIT.pingRefused && settings.savedHealthcheck && settings.savedHealthcheck !== url
    ) {
      throw new CoordError(complaint, exit);
    }
  } catch (thrown) {
    return await rollBack(undos, thrown);
  }

  for (const line of copied) say(line);
  say(`Scheduled "${schedule}" with ${kind}, as ${name}.`, "bold");
  say(`The settings are in ${file}, and the last run's output in ${statePaths(state).jobLog}.`);
  for (const line of timingNotes(planned)) say(line);
  if (kind === "systemd" && !await lingers(thisHost())) {
    say(
      `The timer stops while you are logged out, unless you run "loginctl enable-linger".`,
      "yellow",
    );
  }
  if (exit !== EXIT.ok) {
    warn(`the job is installed and ran once, but ${complaint}`);
    return exit;
  }
  if (url) {
    say("It ran once, and the ping was accepted.", "green");
    say(alarmAdvice(schedule, settings));
  } else say("It ran once. With no healthcheck, only digest, doctor and the hook show if it dies.");
  suggest(`${spellingOf(call).program} doctor`);
  return exit;
}
