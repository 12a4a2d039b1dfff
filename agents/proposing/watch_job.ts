// The job drafts in a process of its own. macOS can hold that process inside open() for hours,
// where no timer of its own would fire, and the sweep must still get to its notification.

import { exactDuration } from "../../core/duration.ts";
import { MINUTE, SECOND } from "../../core/time.ts";
import { lastWords } from "../../core/words.ts";
import type { Settings } from "../../workspace/settings/settings.ts";
import { endTrial, isTrialRequested } from "../../workspace/state/trial.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { jsonIn } from "../hosts/drafter.ts";
import { accessRemedy } from "./job_trial.ts";
import { runGroup } from "./process_group.ts";
import { recordStop } from "./scheduled.ts";

const TIME_TO_START = 20 * SECOND;
/** Long enough for a person to answer the system's dialog. */
const PATIENCE_IN_A_TRIAL = MINUTE;

/**
 * Runs the drafting process, and kills it if it stands still. That process prints a mailbox's name,
 * as JSON, before each step.
 */
export async function watchDrafting(
  workspace: Workspace,
  { agentTimeout }: Settings,
  { command, env }: { command: string[]; env: Record<string, string> },
): Promise<void> {
  const { state, clock } = workspace;
  const isTrial = isTrialRequested(state, clock());
  // The limit is three timeouts: one for each of a question's two runs, and one for making its
  // snapshot.
  const limit = Math.min(
    3 * agentTimeout + TIME_TO_START,
    isTrial ? PATIENCE_IN_A_TRIAL : Infinity,
  );
  const stop = new AbortController();
  let timer = setTimeout(() => stop.abort(), limit);
  try {
    const { code, stdout, stderr, stoppedBy } = await runGroup(command, {
      cwd: "/",
      env,
      signal: stop.signal,
      isDone() {
        clearTimeout(timer);
        timer = setTimeout(() => stop.abort(), limit);
        return Promise.resolve(false);
      },
    });
    const mailbox = jsonIn(stdout.trim().split("\n").at(-1)!);
    const where = mailbox ? ` on the checkout of ${mailbox}` : "";
    if (stoppedBy) {
      recordStop(
        workspace,
        `it stood still${where} for ${exactDuration(limit)}; ${accessRemedy()}`,
      );
    } else if (code !== 0) {
      recordStop(workspace, `its process has died: ${lastWords(stderr) || `exit ${code}`}`);
    }
  } finally {
    clearTimeout(timer);
    if (isTrial) endTrial(state);
  }
}
