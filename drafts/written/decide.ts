// Releasing and rejecting a draft that an agent wrote.
import { type CoordError, failure, failureAfter } from "../../core/errors.ts";
import type { LockedMail } from "../../mail/handle/lock_threads.ts";
import { archivesOriginal, deliverReply, type Replied } from "../../mail/send/deliver_reply.ts";
import { post } from "../../mail/send/letter.ts";
import { postNotice } from "../../mail/send/notice.ts";
import { refuseHeldFollowUp } from "../../mail/who/follow_ups.ts";
import { readDraftFile } from "../../mailbox/draft_file.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Address, isQuestion, pathOf } from "../../mailbox/message.ts";
import {
  type HeldMessage,
  readOutbox,
  rejectionNoticeOf,
  rejectionSuffix,
} from "../../mailbox/outbox.ts";
import { renderMessage } from "../../mailbox/render.ts";
import { endUnsent, takeFromOutbox } from "../../mailbox/write/outbox.ts";
import type { Reading } from "../../questions/from_history.ts";
import { hasEnded } from "../../questions/status.ts";
import type { Act } from "../../workspace/state/log.ts";
import { record, recordDone } from "../../workspace/state/record_acts.ts";
import { EDITED } from "../../workspace/state/written_tally.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { changesFingerprint } from "../code/changes.ts";
import {
  type AgentDraft,
  type AgentDraftFile,
  draftChecker,
  type DraftWithEvidence,
  examineAgentDraft,
  isHeld,
} from "./examine.ts";
import { proposalFor, removeProposal, saveProposal } from "./proposals.ts";

/**
 * Reads a draft again. The caller of each function in this file must have locked the drafts and the
 * mail.
 */
function rereadDraft(
  workspace: Workspace,
  mail: Reading,
  { id, file: before }: AgentDraft,
): AgentDraft {
  const { root, state, clock } = workspace;
  const file: AgentDraftFile | undefined = isHeld(before)
    ? readOutbox(root, before.from, clock()).find(({ path }) => path === before.path)
    : proposalFor(state, before.question);
  if (file === undefined || (!isHeld(file) && file.outcome)) {
    throw failure(`draft ${id} no longer waits`, `"coord log" shows what became of it`);
  }
  return examineAgentDraft(workspace, mail, file);
}

function entryOn({ id, from, to, original }: AgentDraft): Omit<Act, "event"> {
  return { draft: id, action: "written", from, to, message: original && messageId(original) };
}

function removeDraft({ file }: AgentDraft): void {
  if (isHeld(file)) takeFromOutbox(file);
  else removeProposal(file);
}

/** The bookkeeping that follows a delivery. Each step can safely be repeated after a crash. */
function finishRelease(workspace: Workspace, draft: AgentDraft, arrival: Address): void {
  const edited = readDraftFile(pathOf(workspace.root, arrival))?.fields.edited === "yes";
  const reason = edited ? EDITED : undefined;
  const act: Act = { event: "released", ...entryOn(draft), delivered: messageId(arrival), reason };
  record(workspace, [act], draft.arrival !== undefined);
  removeDraft(draft);
}

/**
 * Sends the text that a person has seen, or their edit of it, once. It is a reply like any other,
 * and says who drafted it. A release that was interrupted is only finished.
 */
export function releaseAgentDraft(
  workspace: Workspace,
  mail: LockedMail,
  shown: DraftWithEvidence,
  body: string = shown.body,
): Pick<Replied, "reply" | "isUnfinished"> {
  const draft = rereadDraft(workspace, mail, shown);
  const { id, file, original, letter } = draft;
  let { arrival } = draft;
  if (arrival === undefined) {
    const refusal = (why: string | undefined, remedy: string): CoordError =>
      mail.gaps.length > 0
        ? new GapError(mail.gaps[0])
        : failure(`draft ${id} was not sent: ${why}`, remedy);
    const lookAgain = `"coord drafts release ${id}" shows it as it is now`;
    if (isHeld(file) && rejectionNoticeOf(workspace.root, file, workspace.clock())) {
      throw refusal(
        "its writer has been told that it is rejected",
        `"coord drafts reject ${id}" finishes that`,
      );
    }
    const readFailure = file.readFailure ?? shown.file.readFailure;
    if (readFailure) throw readFailure;
    if (file.text !== shown.file.text) throw refusal("it is not what was shown", lookAgain);
    if (letter === undefined) throw refusal(draft.reason, `"coord drafts reject ${id}" drops it`);
    if (
      draft.threadVersion !== shown.threadVersion || draft.to !== shown.to ||
      draft.otherHeld.some(({ id }) => !shown.otherHeld.some((one) => one.id === id))
    ) {
      throw refusal("its thread has changed since it was shown", lookAgain);
    }
    if (original && isQuestion(original) && archivesOriginal(original, letter)) {
      refuseHeldFollowUp(workspace, mail.threads, [mail.threads.threadOf(original)]);
    }
    const { changes } = draftChecker(workspace)(file);
    if (changesFingerprint(changes) !== changesFingerprint(shown.changes)) {
      for (const one of [changes, shown.changes]) {
        if (one.known) continue;
        throw refusal(`its code could not be checked: ${one.reason}`, one.remedy || lookAgain);
      }
      throw refusal("the code that it cites has changed since it was shown", lookAgain);
    }
    if (body.trim() === "" && body !== draft.body) throw refusal("the edit is empty", lookAgain);
    const notes = {
      "drafted-by": draft.author,
      "draft-id": id,
      edited: body.trimEnd() === draft.body.trimEnd() ? undefined : "yes",
    };
    const { worktree, branch, commit, made, uncommitted } = file.header;
    const writtenAt = { worktree, branch, commit, made, uncommitted };
    const whole = {
      ...letter,
      body,
      writtenAt,
      notes,
      file: isHeld(file) ? file.message.file : undefined,
    };
    // This delivery is the commit point: before it nothing was sent, and after it only bookkeeping
    // is left.
    const replied = original && deliverReply(workspace, mail, original, whole);
    // The question could not be archived, so the draft's file is kept. The next review locks the
    // threads of all drafts, which archives a question that has its answer.
    if (replied?.isUnfinished) return replied;
    arrival = replied?.reply ?? post(workspace, whole);
  }
  try {
    finishRelease(workspace, draft, arrival);
  } catch (error) {
    throw failureAfter(
      `draft ${id} was delivered as ${messageId(arrival)}`,
      error,
      "the next review records it",
    );
  }
  return { reply: arrival, isUnfinished: false };
}

/** Sends the drafting agent a notice in fixed words, with the person's reason. */
function tellOfRejection(
  workspace: Workspace,
  { id, from, original, kind }: AgentDraft,
  reason?: string,
): void {
  const about = original && kind === "answer" ? `, an answer to ${messageId(original)},` : "";
  const body = `Your draft ${id}${about} was not sent: a person has rejected it.\n` +
    (reason ? `Their reason: ${reason}` : "They gave no reason.");
  postNotice(workspace, from, {
    subject: "Auto: your draft was rejected",
    body,
    suffix: rejectionSuffix(id),
  });
}

/**
 * The notice comes first, so that a crash cannot lose the reason. From then on the draft cannot be
 * released, and rejecting it again does only the steps that are left.
 */
function rejectHeld(
  workspace: Workspace,
  draft: AgentDraft & { file: HeldMessage },
  reason?: string,
): void {
  const { id, file } = draft;
  const isResumed = rejectionNoticeOf(workspace.root, file, workspace.clock()) !== undefined;
  if (!isResumed) tellOfRejection(workspace, draft, reason);
  const fact = `draft ${id} is rejected`;
  recordDone(workspace, fact, [{ event: "rejected", ...entryOn(draft), reason }], isResumed);
  try {
    endUnsent(workspace.root, file, "rejected");
    takeFromOutbox(file);
  } catch (error) {
    throw failureAfter(fact, error, `"coord drafts reject ${id}" takes it off the list`);
  }
}

/**
 * Rejects an agent's draft for good. The agent of a held message is told. A drafted answer is
 * recorded as rejected, so that `propose` skips its question, unless that question has ended.
 */
export function rejectAgentDraft(
  workspace: Workspace,
  mail: Reading,
  shown: AgentDraft,
  reason?: string,
): void {
  const draft = rereadDraft(workspace, mail, shown);
  const { id, file, arrival } = draft;
  if (arrival) {
    finishRelease(workspace, draft, arrival);
    throw failure(
      `draft ${id} was delivered already`,
      `it is ${messageId(arrival)} in ${arrival.mailbox}`,
    );
  }
  if (id !== shown.id) {
    throw failure(`draft ${shown.id} was replaced by ${id}`, "look at that first");
  }
  const isMoot = draft.status === "stale";
  if (isHeld(file)) return rejectHeld(workspace, { ...draft, file }, reason);
  if (isMoot) removeProposal(file);
  else {
    const fields = { ...file.fields, outcome: "rejected", "drafted-after": draft.threadVersion };
    saveProposal(workspace.state, file.question, renderMessage(fields, reason ?? ""));
  }
  const act: Act = { event: isMoot ? "withdrawn" : "rejected", ...entryOn(draft), reason };
  recordDone(workspace, `draft ${id} is rejected`, [act]);
}

/** Does the work of `tidyDrafts` for one file. */
export function tidyAgentDraft(
  workspace: Workspace,
  mail: Reading,
  file: AgentDraftFile,
  dropsEnded: boolean,
): void {
  const draft = examineAgentDraft(workspace, mail, file);
  const { arrival, original, reason } = draft;
  if (arrival) return finishRelease(workspace, draft, arrival);
  const isOver = mail.gaps.length === 0 && original && hasEnded(mail.threads.statusOf(original));
  if (!dropsEnded || !isOver || isHeld(file)) return;
  if (!file.outcome) record(workspace, [{ event: "withdrawn", ...entryOn(draft), reason }], true);
  removeProposal(file);
}
