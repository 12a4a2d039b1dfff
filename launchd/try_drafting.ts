// A launchd job lacks the terminal's access to protected folders, and may lack its keychain. Only
// a run that launchd itself starts shows what the job may do.

import type { Account } from "../core/program.ts";
import { SECOND, sleep } from "../core/time.ts";
import { readJobRecord } from "../workspace/state/job_record.ts";
import { readLedger } from "../workspace/state/prepared.ts";
import { statePaths } from "../workspace/state/state_paths.ts";
import {
  endTrial,
  isTrialRequested,
  LONGEST_TRIAL,
  requestTrial,
} from "../workspace/state/trial.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { requireSchedulerCommand } from "./scheduler.ts";

/**
 * Has launchd start the job for a dry run of drafting. Returns what would stop the job from
 * drafting, or undefined if the job is not launchd's.
 */
export async function tryDraftingInLaunchd(
  { state, clock }: Workspace,
  account: Account,
): Promise<string[] | undefined> {
  const job = readJobRecord(state);
  if (job?.scheduler !== "launchd") return undefined;
  const asked = clock();
  requestTrial(state, asked);
  try {
    await requireSchedulerCommand(account, [
      "launchctl",
      "kickstart",
      `gui/${account.uid}/${job.name}`,
    ]);
    while (isTrialRequested(state, clock())) await sleep(200);
  } finally {
    endTrial(state);
  }
  return clock() - asked < LONGEST_TRIAL - SECOND
    ? readLedger(state).obstacles
    : [`the job did not get as far as drafting; read ${statePaths(state).jobLog}`];
}
