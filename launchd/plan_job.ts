import { firingsAfter, parseCalendar } from "../core/calendar.ts";
import { required } from "../core/measured.ts";
import type { Account, Program } from "../core/program.ts";
import { type StableProgram, stableProgram } from "../core/stable_program.ts";
import { loadSettings, type Settings } from "../workspace/settings/settings.ts";
import { checkState } from "../workspace/state/check_state.ts";
import { readJobRecord } from "../workspace/state/job_record.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Job, jobCommand, jobName } from "./job.ts";
import type { Definition, Scheduler } from "./scheduler.ts";
import { defaultScheduler, schedulerNamed } from "./schedulers.ts";

export interface JobRequest {
  account: Account;
  program: Program;
  /** The arguments of a scheduled sweep of this workspace. */
  args: string[];
  /**
   * Environment variables for the job: those that make Deno trust a certificate, and the one that
   * names this machine.
   */
  variables: Record<string, string>;
  /** A valid cron expression. The default is the `schedule` setting. */
  schedule?: string;
  scheduler?: string;
}

export interface PlannedJob {
  job: Job;
  kind: string;
  scheduler: Scheduler;
  definition: Definition;
  program: StableProgram;
  /** The settings, with the schedule that was asked for. */
  settings: Settings;
  nextRuns: number[];
}

/**
 * The scheduler to use: the one that was asked for, else the one that has the job, else this
 * machine's usual one.
 */
export async function schedulerKind(
  state: string,
  { account, scheduler }: Pick<JobRequest, "account" | "scheduler">,
): Promise<string> {
  return scheduler ?? readJobRecord(state)?.scheduler ?? await defaultScheduler(account);
}

/** Works out the job that an install would set up. It writes nothing. */
export async function planJob(workspace: Workspace, request: JobRequest): Promise<PlannedJob> {
  const saved = loadSettings(workspace, { mayBeAbsent: true });
  const { root, state } = workspace;
  checkState(state, root);
  const settings = { ...saved, schedule: request.schedule ?? saved.schedule };
  const program = stableProgram(request.program, request.account);
  const job = {
    name: jobName(root),
    calendar: required(parseCalendar(settings.schedule), "schedule"),
    command: jobCommand({ program, args: request.args, env: request.variables, state }),
  };
  const kind = await schedulerKind(state, request);
  const scheduler = await schedulerNamed(kind, request.account);
  const nextRuns = firingsAfter(settings, workspace.clock(), 3);
  return { job, kind, scheduler, definition: scheduler.render(job), program, settings, nextRuns };
}
