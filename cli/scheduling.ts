// What "schedule show", "install" and "uninstall" share.
import { firingsAfter, parseCalendar } from "../core/calendar.ts";
import { usageError } from "../core/errors.ts";
import { absolute } from "../core/paths.ts";
import { localTime } from "../core/time.ts";
import { type Job, jobCommand, jobName } from "../launchd/job.ts";
import type { Account, Definition, Scheduler } from "../launchd/scheduler.ts";
import { defaultScheduler, schedulerNamed } from "../launchd/schedulers.ts";
import { readJobRecord } from "../state/job_record.ts";
import { CERTIFICATE_VARIABLES } from "../sweeper/refusal.ts";
import type { Call } from "./arguments/call.ts";
import { childEnvironment, home, machineZone, settingsPlace, variables } from "./environment.ts";
import { type StableProgram, stableProgram } from "./lasting_program.ts";
import { commandLine, denoEnvironment } from "./program.ts";
import type { Workspace } from "./workspace.ts";

export function thisAccount(): Account {
  return { home: home(), uid: Deno.uid()!, env: childEnvironment() };
}

/** The flag's, else the one that holds the job, else this machine's usual one. */
export async function schedulerName(call: Call, state: string): Promise<string> {
  return call.values.scheduler ?? readJobRecord(state)?.scheduler ??
    await defaultScheduler(thisAccount());
}

/** This shell's certificate settings, with paths that hold from any folder. */
export function certificateSettings(): Record<string, string> {
  const rooted = (name: string, value: string): string =>
    name === "DENO_TLS_CA_STORE" ? value : absolute(value);
  const entries = Object.entries(variables(CERTIFICATE_VARIABLES));
  return Object.fromEntries(entries.map(([name, value]) => [name, rooted(name, value)]));
}

export interface PlannedJob {
  job: Job;
  kind: string;
  scheduler: Scheduler;
  definition: Definition;
  schedule: string;
  program: StableProgram;
}

/** The job that `install` would set up. Nothing is written. */
export async function planJob(
  call: Call,
  { root, state, schedule: saved }: Workspace & { schedule: string },
): Promise<PlannedJob> {
  const schedule = (call.values.cron ?? saved).trim().replace(/\s+/g, " ");
  const calendar = parseCalendar(schedule);
  if (!calendar.known) throw usageError(`--cron "${schedule}": ${calendar.reason}`);
  const program = stableProgram();
  const command = jobCommand({
    program: commandLine(program),
    env: { ...denoEnvironment(), ...certificateSettings() },
    root,
    state,
    settings: settingsPlace(call).path,
  });
  const job = { name: jobName(root), calendar: calendar.value, command };
  const kind = await schedulerName(call, state);
  const scheduler = await schedulerNamed(kind, thisAccount());
  return { job, kind, scheduler, definition: scheduler.render(job), schedule, program };
}

/** When it runs next, and what this scheduler does about sleep. */
export function timingNotes({ schedule, kind }: PlannedJob): string[] {
  const next = firingsAfter({ schedule, zone: machineZone() }, Date.now(), 3).map(localTime);
  const sleep = kind === "cron"
    ? "cron skips the runs that fall while the machine is asleep or off."
    : kind === "launchd"
    ? "launchd makes up for a run missed during sleep, but not while the machine was off."
    : "systemd makes up for a run that was missed.";
  return [`Next runs: ${next.join(", ")}.`, sleep];
}
