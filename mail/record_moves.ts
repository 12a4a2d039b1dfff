import { asCoordError } from "../core/errors.ts";
import { messageId } from "../mailbox/id.ts";
import { SPARE_LOG } from "../mailbox/names.ts";
import type { Move } from "../mailbox/write/move.ts";
import { appendToSpareLog } from "../mailbox/write/spare_log.ts";
import { type Act, appendToLog, dated } from "../state/log.ts";
import { openState } from "../state/open_state.ts";
import { knownLog, unrecorded } from "../state/read_log.ts";
import type { Workspace } from "../state/workspace.ts";

/**
 * Records what is being done to mail: in the state, or else in the root's spare log, as it must
 * in an agent's sandbox. It throws if neither can be written, which leaves the move unfinished.
 */
export function recordMoves(workspace: Workspace, acts: Act[], isResumed?: boolean): void {
  const entries = dated(
    workspace,
    isResumed ? unrecorded(acts, knownLog(workspace).entries) : acts,
  );
  if (entries.length === 0) return;
  try {
    openState(workspace.state, workspace.root);
    appendToLog(workspace.state, entries);
  } catch (thrown) {
    appendToSpareLog(workspace.root, entries);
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

/** The step of a move that puts it on record. */
export function recording(
  workspace: Workspace,
  event: "closed" | "retracted" | "reopened",
  after?: string,
): (begun: Move) => void {
  return ({ source, isResumed }) =>
    recordMoves(
      workspace,
      [{ event, message: messageId(source), to: source.mailbox, after }],
      isResumed,
    );
}
