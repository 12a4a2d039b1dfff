// Releasing and rejecting an acknowledgement. Before it delivers the file, a release records the
// file's name in an `Intent`. After a crash, the next sweep looks for that name to learn whether
// the acknowledgement arrived.
import { attempt, failure, failureAfter } from "../../core/errors.ts";
import { removeIfPresent } from "../../core/files.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Address } from "../../mailbox/message.ts";
import { listMessages } from "../../mailbox/read_folder.ts";
import { deliver, newFileName } from "../../mailbox/write/deliver.ts";
import type { Act } from "../../workspace/state/log.ts";
import { record, recordDone } from "../../workspace/state/record_acts.ts";
import { recordSettlings } from "../../workspace/state/settlings.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import { unstage } from "./apply.ts";
import type { Acknowledgements } from "./due.ts";
import type { StagedAcknowledgement } from "./examine.ts";
import { type Intent, intentPath, readIntents, type StagedFile, writeIntent } from "./staging.ts";

/** The bookkeeping that follows a delivery. Each step can safely be repeated after a crash. */
function finishRelease(workspace: Workspace, intent: Intent, isResumed?: boolean): void {
  const { draft, from, to, action, message, file, settlings } = intent;
  const delivered = messageId({ mailbox: to, file });
  recordSettlings(workspace.state, settlings);
  record(
    workspace,
    [{ event: "released", draft, from, to, action, message, delivered }],
    isResumed,
  );
  unstage(workspace.state, draft);
  dropIntent(workspace.state, intent);
}

function dropIntent(state: string, { draft }: Intent): void {
  const path = intentPath(state, draft);
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

function hasArrived(root: string, { draft, to, file }: Intent): boolean {
  // Inbox first: mail moves from there to the archive, so the other order could miss it in both.
  return ["inbox", "archive"].some((folder) =>
    attempt(
      `tell whether draft ${draft} reached ${root}/${to}/${folder}`,
      () => listMessages(`${root}/${to}/${folder}`).some(({ name }) => name === file),
    )
  );
}

/**
 * Finishes the releases that a crash interrupted, and returns those whose file had arrived. It
 * delivers nothing: a draft that did not arrive waits for a new confirmation. The caller holds the
 * queue lock.
 */
export function recoverReleases(workspace: Workspace): Intent[] {
  const { root, state } = workspace;
  const intents = readIntents(state);
  // A missing root, such as an unmounted disk, would look as if the acknowledgement had not
  // arrived.
  if (intents.length > 0) requireRoot(workspace);
  return intents.filter((intent) => {
    const arrived = hasArrived(root, intent);
    if (arrived) finishRelease(workspace, intent, true);
    else dropIntent(state, intent);
    return arrived;
  });
}

/**
 * Delivers an acknowledgement. Its text is rendered anew from the mail, and the release is refused
 * unless the staged file and the text that the person saw both equal that.
 */
export function releaseAcknowledgement(
  workspace: Workspace,
  { id, text }: StagedFile,
  staged: StagedAcknowledgement,
  acknowledgements: Acknowledgements,
): Address {
  const draft = staged.reason ?? acknowledgements.about(staged.original!);
  if (typeof draft === "string" || draft.text !== text) {
    throw failure(
      `draft ${id} was not released: ${
        typeof draft === "string" ? draft : "it is not what was shown"
      }`,
      `"coord sweep" brings the drafts up to date`,
    );
  }
  const { from, to, action, message } = draft;
  const file = newFileName(acknowledgements.scan.now, from);
  const settlings = acknowledgements.settlingsOf(draft);
  const intent = { draft: id, from, to, action, message, file, settlings };
  const address: Address = { mailbox: to, folder: "inbox", file };
  writeIntent(workspace.state, intent);
  // This delivery is the commit point: before it nothing was sent, and after it only bookkeeping is
  // left.
  deliver(workspace, address, text);
  const acts = settlings.flatMap(({ action, ids }) =>
    [...new Set(ids)].map((message): Act => ({ event: "acknowledged", message, from, to, action }))
  );
  recordDone(workspace, `draft ${id} was delivered`, acts);
  try {
    finishRelease(workspace, intent);
  } catch (error) {
    throw failureAfter(`draft ${id} was delivered`, error, "the next sweep records it");
  }
  return address;
}

/** Removes the draft, and records the rejection so that no sweep stages it again. */
export function rejectAcknowledgement(
  workspace: Workspace,
  { id, from, to, action, message }: StagedAcknowledgement,
  acknowledgements: Acknowledgements,
  reason?: string,
): void {
  if (from && to && action && message) {
    recordSettlings(workspace.state, acknowledgements.settlingsOf({ from, to, action, message }));
  }
  record(workspace, [{ event: "rejected", draft: id, from, to, action, message, reason }]);
  unstage(workspace.state, id);
}
