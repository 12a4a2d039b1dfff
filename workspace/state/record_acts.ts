import { asCoordError } from "../../core/errors.ts";
import { readEnd } from "../../core/files.ts";
import { isoTime } from "../../core/time.ts";
import { SPARE_LOG } from "../../mailbox/names.ts";
import { machineLogPaths } from "../../mailbox/sync/machines.ts";
import { appendToMachineLog, appendToSpareLog } from "../../mailbox/write/machine.ts";
import { joinMachines } from "../machine.ts";
import type { Workspace } from "../workspace.ts";
import { type Act, appendToLog, type LogEntry } from "./log.ts";
import { openState } from "./open_state.ts";
import { isActOnMail, readLog, unrecorded } from "./read_log.ts";
import { statePaths } from "./state_paths.ts";

// Writes log entries. Everything goes through here, except that the sweep's worker appends its own,
// since it may write to no other file.

/**
 * Events that are logged only if machines share the root. One machine alone can tell them from the
 * mail.
 */
const ONLY_AMONG_MACHINES = /^(answered|acknowledged|relayed)$/;

/**
 * The highest `turn` at the end of any log. A log that cannot be read is ignored, since this
 * machine has not seen its entries.
 */
function lastTurn({ root, state }: Workspace): number {
  const logs = [statePaths(state).log, ...machineLogPaths(root)];
  return Math.max(
    0,
    ...logs.flatMap((path) => {
      try {
        return [...readEnd(path, 4096).matchAll(/"turn":"(\d{1,14})"/g)].map(([, turn]) =>
          Number(turn)
        );
      } catch {
        return [];
      }
    }),
  );
}

/**
 * Gives each act its time. On a named machine it also gets a `turn`, so that a wrong clock cannot
 * sort it before an act that it followed.
 */
function dated(workspace: Workspace, acts: Act[]): LogEntry[] {
  const now = workspace.clock();
  const first = workspace.machine && Math.max(Math.floor(now), lastTurn(workspace) + 1);
  return acts.map((act, i) => ({
    at: isoTime(now),
    ...act,
    ...workspace.namedFrom && { folder: workspace.namedFrom },
    ...first && { turn: `${first + i}` },
  }));
}

/**
 * Writes acts to the state folder's log, or throws. An act on mail is also written under the root
 * if the machine has a name, or if the state cannot be written, as in an agent's sandbox. With
 * `isResumed`, acts that an interrupted command has already logged are left out.
 */
export function record(workspace: Workspace, given: Act[], isResumed?: boolean): void {
  const { root } = workspace;
  const acts = given.filter(({ event }) => workspace.machine || !ONLY_AMONG_MACHINES.test(event));
  if (acts.length === 0) return;
  const isOnMail = acts.every(isActOnMail);
  const machine = isOnMail ? joinMachines(workspace) : undefined;
  // A held draft has the same id as the message that it becomes, so entries about drafts are
  // compared only with each other.
  const earlier = isResumed
    ? readLog(workspace).entries.filter(({ draft }) => !draft === !acts[0].draft)
    : [];
  const entries = dated(workspace, isResumed ? unrecorded(acts, earlier) : acts);
  if (entries.length === 0) return;
  if (machine) appendToMachineLog(root, machine.name, entries);
  try {
    openState(workspace.state, root);
    appendToLog(workspace.state, entries);
  } catch (thrown) {
    if (!isOnMail) throw thrown;
    if (machine) return;
    appendToSpareLog(root, entries);
    if (workspace.agentMarker) return;
    const { problem, remedy, input } = asCoordError(thrown);
    const instead = `so ${SPARE_LOG} in the root does`;
    workspace.warn({
      problem: `the log does not record this, ${instead}: ${problem}`,
      remedy,
      input,
    });
  }
}

/**
 * Logs an act that stands even if the logging fails, which is then only a warning. `fact` says what
 * was done.
 */
export function recordDone(
  workspace: Workspace,
  fact: string,
  acts: Act[],
  isResumed?: boolean,
): void {
  try {
    record(workspace, acts, isResumed);
  } catch (thrown) {
    const { problem, remedy, input } = asCoordError(thrown);
    workspace.warn({
      problem: `${fact}, but the log does not record this: ${problem}`,
      remedy,
      input,
    });
  }
}
