// What a person has to settle: the open threads, with their drafts, and the drafts that have no
// thread.
import { endedWork, type Unlanded } from "../mail/landing/ended_work.ts";
import { byId, messageId } from "../mailbox/id.ts";
import { HUMAN } from "../mailbox/kinds.ts";
import { isPending, isRequest, type Message } from "../mailbox/message.ts";
import { ageOf } from "../mailbox/names.ts";
import { messagesIn, namesOf, ordersIn } from "../mailbox/scan.ts";
import { ownMessages } from "../questions/exchange.ts";
import { readAround, type Reading } from "../questions/from_history.ts";
import {
  circumstancesIn,
  personsNotices,
  type Scan,
  scan,
  threadsIn,
} from "../questions/from_inboxes.ts";
import { isOpen, type Thread } from "../questions/thread.ts";
import { Threads } from "../questions/threads.ts";
import { inOrderOfUrgency } from "../questions/urgency.ts";
import { loadSettings } from "../workspace/settings/settings.ts";
import { checked } from "../workspace/state/check_state.ts";
import { type ProgressOptions, scanOptionsOf, type Workspace } from "../workspace/workspace.ts";
import type { StagedAcknowledgement } from "./acknowledgements/examine.ts";
import { examineQueue } from "./acknowledgements/plan.ts";
import { readQueue } from "./acknowledgements/queue.ts";
import {
  agentDraftFiles,
  draftChecker,
  type DraftWithEvidence,
  examineAgentDraft,
  isHeld,
  originalsOf,
  withEvidence,
} from "./written/examine.ts";
import { findingOf, type Findings } from "./written/findings.ts";
import { readProposals } from "./written/proposals.ts";

/**
 * One thing for a person to settle. It has an open `thread`, a `notice`, `unlanded` work, or else
 * only a draft.
 */
export interface Row {
  /** The id of the request or the notice, or else of the draft. */
  id: string;
  /** The mailbox that holds the request, or that has written the draft. */
  mailbox: string;
  thread?: Thread;
  /** Mail for the person that expects no reply. */
  notice?: Message;
  unlanded?: Unlanded;
  written?: DraftWithEvidence;
  acknowledgement?: StagedAcknowledgement;
  /** The person's reason, which may be empty, if they have rejected the question's draft. */
  rejection?: string;
  /** The drafting agent's verdict, if it gave one instead of an answer. */
  finding?: Findings;
  /** The mail as it was when this row was read. */
  threads: Threads;
}

/** Which rows triage lists. */
export interface Scope {
  /** Only this mailbox's rows. */
  mailbox?: string;
  /** Only the rows that have a draft. */
  onlyDrafts?: boolean;
}

/** Triage's rows, with the reading of the mail that they come from. */
export interface Listed {
  /** The most urgent first. */
  rows: Row[];
  mail: Scan;
  threads: Threads;
  /**
   * The work that was called done lately. It gets a row once git has shown that it has not landed.
   */
  work: { threads: Threads; ended: Thread[] };
  /** The time at which each snoozed request returns. Those requests have no row. */
  snoozeEnds: number[];
  /** The ids of all held messages. */
  heldIds: Set<string>;
}

export interface RowsRequest extends ProgressOptions {
  /** A reading of a moment ago, whose archived mail is reused, so that no archive is read again. */
  earlier?: Threads;
}

/** The message that a row is about. */
export function messageOf({ thread, notice, written }: Row): Message | undefined {
  const held = written && isHeld(written.file) ? written.file.message : undefined;
  return thread?.request ?? notice ?? written?.original ?? held;
}

/**
 * The archived part of some pending messages' threads, by an earlier reading. Undefined if those
 * threads have changed since.
 */
function archivedAround(
  earlier: Threads,
  seeds: Message[],
  pending: Threads,
): Message[] | undefined {
  const members = earlier.linkedTo(seeds);
  const isUnmoved = (one: Message): boolean => {
    const [before, now] = [earlier, pending].map((threads) => threads.find(messageId(one)));
    return before !== undefined && before.folder === now?.folder && isPending(now);
  };
  return [...seeds, ...members.filter(isPending)].every(isUnmoved)
    ? members.filter((one) => !isPending(one)).map((one) => ({
      ...one,
      age: ageOf(one.file, pending.now),
    }))
    : undefined;
}

function readingOf(mail: Scan, seeds: Message[], earlier?: Threads): Reading {
  const circumstances = circumstancesIn(mail);
  const archived = earlier && archivedAround(earlier, seeds, threadsIn(mail));
  if (archived === undefined) return readAround(mail.root, seeds, circumstances);
  const messages = [...messagesIn(mail), ...ordersIn(mail), ...archived];
  return { threads: new Threads(messages, namesOf(mail), circumstances), gaps: [] };
}

type Rows = Map<string, Row>;

function addAgentDrafts(rows: Rows, drafts: DraftWithEvidence[], threads: Threads): void {
  for (const written of drafts) {
    const { id, original, kind, from: mailbox } = written;
    const row = original && kind === "answer" ? rows.get(messageId(original)) : undefined;
    if (row && !row.written) row.written = written;
    // A held message always gets a row, since its agent waits for a decision. A drafted answer gets
    // none once its question has ended.
    else if (isHeld(written.file)) rows.set(id, { id, mailbox, written, threads });
  }
}

function addAcknowledgements(
  rows: Rows,
  staged: StagedAcknowledgement[],
  { threads, onlyDrafts }: Scope & { threads: Threads },
): void {
  for (const acknowledgement of staged) {
    const { id, message = "", from = "?", status } = acknowledgement;
    if (rows.get(message)?.written || status === "stale") continue;
    // A row shows one draft or verdict, so that a key press has one thing to act on.
    const row = rows.get(message)?.finding ? undefined : rows.get(message);
    if (row && (status === "ready" || onlyDrafts)) row.acknowledgement = acknowledgement;
    else if (onlyDrafts) rows.set(id, { id, mailbox: from, acknowledgement, threads });
  }
}

function isListed({ thread, written, acknowledgement }: Row, { onlyDrafts }: Scope): boolean {
  // A request that its agent may carry out is normally not listed. It is listed if that agent's
  // reply is held, since only the person can release the reply.
  if (thread?.isAuthorised && written && isHeld(written.file)) return true;
  if (thread?.waitsOn === "agent") return false;
  return onlyDrafts ? Boolean(written ?? acknowledgement) : thread?.waitsOn !== "nobody";
}

function inRowOrder(threads: Threads): (a: Row, b: Row) => number {
  const byUrgency = inOrderOfUrgency(threads);
  const isHeldFollowUp = ({ written }: Row): number => Number(written?.kind === "follow-up");
  return (a, b) => {
    const [first, second] = [messageOf(a), messageOf(b)];
    if (!first || !second) return Number(!first) - Number(!second);
    // A held follow-up comes before the request that it corrects.
    return byUrgency(first, second) || isHeldFollowUp(b) - isHeldFollowUp(a);
  };
}

/** The threads that wait on the person or on their asker, and the drafts. It writes nothing. */
export function readRows(
  workspace: Workspace,
  scope: Scope = {},
  { earlier, ...watched }: RowsRequest = {},
): Listed {
  const { policy } = loadSettings(workspace);
  const { root, state } = checked(workspace);
  const mail = scan(root, scanOptionsOf(workspace, watched));
  const queue = readQueue(state);
  const proposals = readProposals(state);
  const senders = mail.mailboxes.filter(({ hasOutbox }) => hasOutbox).map(({ name }) => name);
  const files = agentDraftFiles(workspace, proposals, senders);
  const requests = [...messagesIn(mail), ...ordersIn(mail)].filter((one) =>
    isRequest(one) && !one.unreadable
  );
  const notices = personsNotices(mail, threadsIn(mail));
  const reading = readingOf(
    mail,
    [...requests, ...notices, ...originalsOf(workspace, files)],
    earlier,
  );
  const { threads } = reading;

  const rows: Rows = new Map();
  for (const thread of requests.map(threads.threadOf)) {
    const id = messageId(thread.request);
    if (isOpen(thread)) rows.set(id, { id, thread, mailbox: thread.request.mailbox, threads });
  }
  for (const [id, notice] of byId(notices)) rows.set(id, { id, notice, mailbox: HUMAN, threads });
  const check = draftChecker(workspace);
  for (const proposal of proposals) {
    const row = rows.get(proposal.question);
    if (!row?.thread) continue;
    if (proposal.outcome === "rejected") row.rejection = proposal.body.trim();
    row.finding = findingOf(threads, row.thread.request, proposal, check);
  }
  const drafts = files.map((file) => examineAgentDraft(workspace, reading, file));
  addAgentDrafts(rows, withEvidence(workspace, drafts.filter(({ arrival }) => !arrival)), threads);
  const staged = queue.staged.length > 0 ? examineQueue(mail, queue, policy).drafts : [];
  addAcknowledgements(rows, staged, { ...scope, threads });

  const inScope = [...rows.values()].filter(({ mailbox }) =>
    (scope.mailbox ?? mailbox) === mailbox
  );
  const work = endedWork(mail, policy.backlogAfter);
  work.ended = work.ended.filter(({ request: { mailbox } }) =>
    (scope.mailbox ?? mailbox) === mailbox
  );
  return {
    work,
    rows: inScope.filter((row) => isListed(row, scope)).sort(inRowOrder(threads)),
    mail,
    threads,
    snoozeEnds: scope.onlyDrafts ? [] : inScope.flatMap(({ thread }) => thread?.snoozedUntil ?? []),
    heldIds: new Set(files.filter(isHeld).map(({ id }) => id)),
  };
}

/** The message whose thread a row shows, if there is one. */
export function threadStartOf({ thread, notice, unlanded, written }: Row): Message | undefined {
  return (thread ?? unlanded?.thread)?.request ?? notice ?? written?.original;
}

/** The messages of the thread that a row is about. */
export function threadMessagesOf(row: Row): Message[] {
  const message = threadStartOf(row);
  return message ? ownMessages(row.threads, message) : [];
}
