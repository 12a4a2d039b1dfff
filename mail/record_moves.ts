import { asCoordError } from "../core/errors.ts";
import { messageId } from "../mailbox/id.ts";
import { SPARE_TRAIL } from "../mailbox/names.ts";
import type { Move } from "../mailbox/write/move.ts";
import { appendToSpareTrail } from "../mailbox/write/spare_trail.ts";
import { type Act, audit, dated } from "../state/audit.ts";
import { openState } from "../state/open_state.ts";
import { knownTrail, unrecorded } from "../state/trail.ts";
import type { Workspace } from "../state/workspace.ts";

/**
 * Records what is being done to mail: in the state, or else in the root's spare trail, as it must
 * in an agent's sandbox. It throws if neither can be written, which leaves the move unfinished.
 */
export function recordMoves(workspace: Workspace, acts: Act[], isResumed?: boolean): void {
  const entries = dated(
    workspace,
    isResumed ? unrecorded(acts, knownTrail(workspace).entries) : acts,
  );
  if (entries.length === 0) return;
  try {
    openState(workspace.state, workspace.root);
    audit(workspace.state, entries);
  } catch (thrown) {
    appendToSpareTrail(workspace.root, entries);
    if (workspace.agentMarker) return;
    const { problem, remedy, input } = asCoordError(thrown);
    const instead = `so ${SPARE_TRAIL} in the root does`;
    workspace.warn({
      problem: `the audit trail does not record this, ${instead}: ${problem}`,
      remedy,
      input,
    });
  }
}

/** The step of a move that puts it on record. */
export function recording(
  workspace: Workspace,
  event: "retracted" | "reopened",
): (begun: Move) => void {
  return ({ source, isResumed }) =>
    recordMoves(workspace, [{ event, message: messageId(source), to: source.mailbox }], isResumed);
}
