import { usageError } from "../core/errors.ts";
import { ambiguousDraft, idPrefix } from "../mail/who/resolve.ts";
import { findMessages } from "../mailbox/find.ts";
import { messageId } from "../mailbox/id.ts";
import { scan } from "../questions/from_inboxes.ts";
import { loadSettings } from "../workspace/settings/settings.ts";
import { checked } from "../workspace/state/check_state.ts";
import { readLog } from "../workspace/state/read_log.ts";
import { type ProgressOptions, scanOptionsOf, type Workspace } from "../workspace/workspace.ts";
import type { StagedAcknowledgement } from "./acknowledgements/examine.ts";
import { examineQueue } from "./acknowledgements/plan.ts";
import { readQueue } from "./acknowledgements/queue.ts";
import { type DraftWithEvidence, waitingAgentDrafts } from "./written/examine.ts";

/** A draft of either kind, compared with the mail as it is now. */
export type WaitingDraft = DraftWithEvidence | StagedAcknowledgement;

export interface WaitingRequest extends ProgressOptions {
  /** Ids of drafts or of their messages. Without any, all drafts. */
  references?: string[];
}

export function isAgentDraft(draft: WaitingDraft): draft is DraftWithEvidence {
  return "author" in draft;
}

/** The draft that a reference means, or those that are about the message that it means. */
function resolveDraft(
  { root, state, clock }: Workspace,
  reference: string,
  drafts: WaitingDraft[],
): WaitingDraft[] {
  const prefix = idPrefix(reference);
  const matches = drafts.filter(({ id }) => id.startsWith(prefix));
  if (matches.length > 1) throw ambiguousDraft(reference, matches.map(({ id }) => id));
  if (matches.length === 1) return matches;
  const [message] = findMessages(root, [reference], { now: clock() });
  if (message) {
    const id = messageId(message);
    const about = drafts.filter((draft) =>
      isAgentDraft(draft)
        ? draft.original && messageId(draft.original) === id
        : draft.message === id
    );
    if (about.length > 0) return about.some(isAgentDraft) ? about.filter(isAgentDraft) : about;
    if (message.header.draftId?.startsWith(prefix)) {
      throw usageError(`draft ${id} was released already`, `"coord show ${id}" shows it`);
    }
    throw usageError(`message ${id} has no staged draft`, `"coord drafts explain ${id}" says why`);
  }
  const last = readLog({ root, state }).entries.findLast(({ draft }) => draft?.startsWith(prefix));
  const problem = last && !["staged", "drafted", "held"].includes(last.event)
    ? `draft ${last.draft} was ${last.event} at ${last.at}${last.reason ? `: ${last.reason}` : ""}`
    : `no staged draft has the id "${reference}"`;
  throw usageError(problem, `"coord drafts" lists those that wait`);
}

/**
 * The written drafts and then the acknowledgements, the most urgent first. It takes no lock and
 * writes nothing.
 */
export function waitingDrafts(workspace: Workspace, request: WaitingRequest = {}): WaitingDraft[] {
  const { references = [] } = request;
  const { policy } = loadSettings(workspace);
  const { root, state } = checked(workspace);
  const queue = readQueue(state);
  const staged = queue.staged.length > 0
    ? examineQueue(scan(root, scanOptionsOf(workspace, request)), queue, policy).drafts
    : [];
  const age = ({ original }: StagedAcknowledgement): number =>
    original?.age.known ? original.age.value : -1;
  const all = [...waitingAgentDrafts(workspace), ...staged.sort((a, b) => age(b) - age(a))];
  return references.length === 0
    ? all
    : [...new Set(references.flatMap((reference) => resolveDraft(workspace, reference, all)))];
}
