import { failure } from "../core/errors.ts";
import type { Account } from "../core/program.ts";
import { checkState } from "../workspace/state/check_state.ts";
import { readJobRecord, writeJobRecord } from "../workspace/state/job_record.ts";
import { writeScheduledRuns } from "../workspace/state/runs.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { jobName } from "./job.ts";
import type { JobRequest } from "./plan_job.ts";
import { everyJob, schedulerNamed } from "./schedulers.ts";

export interface UninstalledJob {
  /** The schedulers from which the job was removed. */
  removedFrom: string[];
  /** The schedulers that still have the job, because the request named another. */
  staysWith: string[];
}

/**
 * The schedulers that have a root's job. They are asked directly, since the job's record in the
 * state folder may be lost.
 */
export async function holdersOfJob(
  { root, state }: Workspace,
  account: Account,
): Promise<string[]> {
  const found = (await everyJob(account)).filter(([, jobs]) =>
    jobs.some(({ place, text }) => (place + text).includes(jobName(root)))
  );
  return [
    ...new Set([...found.map(([kind]) => kind), readJobRecord(state)?.scheduler ?? []].flat()),
  ];
}

/** Removes the job and its records. The settings stay. */
export async function uninstallJob(
  workspace: Workspace,
  request: Pick<JobRequest, "account" | "scheduler">,
): Promise<UninstalledJob> {
  const { root, state } = workspace;
  checkState(state, root);
  const name = readJobRecord(state)?.name ?? jobName(root);
  const holders = await holdersOfJob(workspace, request.account);
  const chosen = request.scheduler ? [request.scheduler] : holders;
  const removedFrom: string[] = [];
  for (const kind of chosen) {
    const scheduler = await schedulerNamed(kind, request.account);
    const hasJob = async (): Promise<boolean> =>
      (await scheduler.read(name)).length > 0 || await scheduler.isLoaded(name);
    if (!await hasJob()) continue;
    await scheduler.put(name, []);
    if (await hasJob()) {
      throw failure(`${kind} still has the job ${name}`, "remove it there yourself");
    }
    removedFrom.push(kind);
  }
  const staysWith = holders.filter((kind) => !chosen.includes(kind));
  if (staysWith.length === 0) {
    writeJobRecord(state, undefined);
    writeScheduledRuns(state, {});
  }
  return { removedFrom, staysWith };
}
