// Only a job with `propose_daily` loads this, and with it the clients and the secret scanner.

import { prepareAnswers } from "../../agents/proposing/scheduled.ts";
import { readSettings } from "../../workspace/settings/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { thisAccount } from "../machine.ts";
import { write } from "../terminal/output.ts";

export { watchDrafting } from "../../agents/proposing/watch_job.ts";

/**
 * Runs the scheduled job's drafting. It prints a line before each step, so that its parent can see
 * that it is alive.
 */
export function draftForTheJob(workspace: Workspace): Promise<void> {
  const onStep = (mailbox: string): void => write(`${JSON.stringify(mailbox)}\n`);
  return prepareAnswers(workspace, readSettings(workspace.settings), thisAccount(), onStep);
}
