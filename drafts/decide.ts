// Releasing and rejecting drafts of any kind, and finishing the releases that a crash has
// interrupted.
import { asCoordError, type CoordError, failure, usageError } from "../core/errors.ts";
import { letSignalsIn } from "../core/time.ts";
import { type LockedMail, lockThreads } from "../mail/handle/lock_threads.ts";
import type { Replied } from "../mail/send/deliver_reply.ts";
import { refuseAgents, requirePerson } from "../mail/who/rights.ts";
import type { Message } from "../mailbox/message.ts";
import { scan } from "../questions/from_inboxes.ts";
import { loadSettings } from "../workspace/settings/settings.ts";
import { checked } from "../workspace/state/check_state.ts";
import { lockQueue, openState } from "../workspace/state/open_state.ts";
import { requireRoot, scanOptionsOf, type Workspace } from "../workspace/workspace.ts";
import {
  recoverReleases,
  rejectAcknowledgement,
  releaseAcknowledgement,
} from "./acknowledgements/decide.ts";
import type { Acknowledgements } from "./acknowledgements/due.ts";
import type { StagedAcknowledgement } from "./acknowledgements/examine.ts";
import { type ExaminedQueue, examineQueue } from "./acknowledgements/plan.ts";
import { readQueue } from "./acknowledgements/queue.ts";
import { type Intent, readIntents } from "./acknowledgements/staging.ts";
import { isAgentDraft, type WaitingDraft } from "./waiting.ts";
import { rejectAgentDraft, releaseAgentDraft, tidyAgentDraft } from "./written/decide.ts";
import {
  type AgentDraftFile,
  agentDraftFiles,
  type DraftWithEvidence,
  isHeld,
  originalsOf,
} from "./written/examine.ts";
import { readProposals } from "./written/proposals.ts";

export const LONGEST_REASON = 1000;

/** A draft that has been sent, with the message that it became. */
export type Released = Pick<Replied, "reply" | "isUnfinished">;

/**
 * Callbacks for each draft as it is done, so that a later failure hides no earlier result. Without
 * `onFailed`, a failure throws.
 */
export interface Reporting<T> {
  onDone?(draft: WaitingDraft, result: T): void;
  onFailed?(error: CoordError): void;
}

interface Locked extends Disposable {
  mail: LockedMail;
  /** Interrupted releases of acknowledgements that turned out to have arrived. */
  recovered: Intent[];
}

/**
 * Locks the drafts and the mail, reads some messages' threads anew, and ends interrupted releases.
 */
async function lockDrafts(workspace: Workspace, about: () => Message[]): Promise<Locked> {
  using locks = new DisposableStack();
  openState(workspace.state, workspace.root);
  locks.use(await lockQueue(workspace.state));
  requireRoot(workspace);
  const mail = locks.use(await lockThreads(workspace, about()));
  const recovered = recoverReleases(workspace);
  const held = locks.move();
  return { mail, recovered, [Symbol.dispose]: () => held.dispose() };
}

interface Decision<T> {
  written(mail: LockedMail, shown: DraftWithEvidence): T;
  acknowledgement(
    shown: StagedAcknowledgement,
    now: StagedAcknowledgement,
    all: Acknowledgements,
  ): T;
}

/**
 * Carries out a decision on each draft. The person may have read for a long time, so each is first
 * compared with the mail and the settings again.
 */
async function decide<T>(
  workspace: Workspace,
  drafts: WaitingDraft[],
  decision: Decision<T>,
  { onDone, onFailed }: Reporting<T>,
): Promise<T[]> {
  const { root, state } = workspace;
  using locked = await lockDrafts(
    workspace,
    () => drafts.filter(isAgentDraft).flatMap(({ original }) => original ?? []),
  );
  let queue: ExaminedQueue | undefined;
  const carryOut = (draft: WaitingDraft): T => {
    if (isAgentDraft(draft)) return decision.written(locked.mail, draft);
    queue ??= examineQueue(
      scan(root, scanOptionsOf(workspace)),
      readQueue(state),
      loadSettings(workspace).policy,
    );
    const now = queue.drafts.find(({ id }) => id === draft.id);
    if (now) return decision.acknowledgement(draft, now, queue.acknowledgements);
    throw failure(
      locked.recovered.some((intent) => intent.draft === draft.id)
        ? `draft ${draft.id} was not released: an interrupted release had delivered it already`
        : `draft ${draft.id} is no longer staged: it was released, rejected or withdrawn meanwhile`,
      `"coord log" shows what became of it`,
    );
  };
  const results: T[] = [];
  for (const draft of new Map(drafts.map((draft) => [draft.id, draft])).values()) {
    await letSignalsIn();
    try {
      results.push(carryOut(draft));
    } catch (thrown) {
      if (onFailed === undefined) throw thrown;
      onFailed(asCoordError(thrown));
      continue;
    }
    onDone?.(draft, results.at(-1)!);
  }
  return results;
}

/**
 * Delivers the drafts that a person has seen and confirmed, each exactly once. `edit` is their own
 * version of a written one.
 */
export async function release(
  workspace: Workspace,
  shown: WaitingDraft[],
  { edit, ...reporting }: Reporting<Released> & { edit?: string } = {},
): Promise<Released[]> {
  requirePerson(workspace, "drafts release");
  return await decide(workspace, shown, {
    written: (mail, draft) => releaseAgentDraft(workspace, mail, draft, edit),
    acknowledgement: (...draft) => ({
      reply: releaseAcknowledgement(workspace, ...draft),
      isUnfinished: false,
    }),
  }, reporting);
}

/** Drops drafts for good. */
export async function reject(
  workspace: Workspace,
  shown: WaitingDraft[],
  { reason, ...reporting }: Reporting<void> & { reason?: string } = {},
): Promise<void[]> {
  refuseAgents(workspace, "drafts reject");
  if (reason && reason.length > LONGEST_REASON) {
    throw usageError(`the reason is over ${LONGEST_REASON} characters`, "shorten it");
  }
  return shown.length === 0 ? [] : await decide(workspace, shown, {
    written: (mail, draft) => rejectAgentDraft(workspace, mail, draft, reason),
    acknowledgement: (_, now, all) => rejectAcknowledgement(workspace, now, all, reason),
  }, reporting);
}

/**
 * Finishes interrupted releases. With `dropsEnded`, it also removes the proposals whose questions
 * have ended.
 */
export async function tidyDrafts(
  workspace: Workspace,
  { dropsEnded = true }: { dropsEnded?: boolean } = {},
): Promise<Intent[]> {
  const { state } = checked(workspace);
  const read =
    (): AgentDraftFile[] => [...agentDraftFiles(workspace).filter(isHeld), ...readProposals(state)];
  let files = read();
  if (files.length + readIntents(state).length === 0) return [];
  using locked = await lockDrafts(workspace, () => originalsOf(workspace, files = read()));
  for (const file of files.filter(({ readFailure }) => !readFailure)) {
    tidyAgentDraft(workspace, locked.mail, file, dropsEnded);
  }
  return locked.recovered;
}

/**
 * Tidies the drafts before a person is shown them, so that none is listed that has been sent
 * already.
 */
export function beginReview(
  workspace: Workspace,
  options?: { dropsEnded: boolean },
): Promise<Intent[]> {
  requirePerson(workspace, "drafts release");
  return tidyDrafts(workspace, options);
}
