import type { StagedAcknowledgement } from "../../drafts/acknowledgements/examine.ts";
import { examineQueue, readQueue } from "../../drafts/acknowledgements/plan.ts";
import { evidenceReader } from "../../drafts/code/evidence.ts";
import {
  agentDraftFiles,
  type DraftWithEvidence,
  examineAgentDraft,
  isHeld,
  originalsOf,
  withEvidence,
} from "../../drafts/written/examine.ts";
import { findingOf, type Findings } from "../../drafts/written/findings.ts";
import { readProposals } from "../../drafts/written/proposals.ts";
import { folded } from "../../mail/read/search.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import { HUMAN, mailboxTitle } from "../../mailbox/kinds.ts";
import { isPending, isQuestion, type Message } from "../../mailbox/message.ts";
import { ageOf } from "../../mailbox/names.ts";
import { messagesIn, namesOf } from "../../mailbox/scan.ts";
import { readAround } from "../../questions/from_history.ts";
import { personsNotices, type Scan, scanQuestions } from "../../questions/from_inboxes.ts";
import { Questions } from "../../questions/status.ts";
import { inOrderOfUrgency } from "../../questions/urgency.ts";
import { loadSettings } from "../../workspace/settings/settings.ts";
import { checked } from "../../workspace/state/check_state.ts";
import { walkOf, type Watched, type Workspace } from "../../workspace/workspace.ts";

/** One thing for a person to settle: an owed question, or a draft that has none. */
export interface Row {
  /** The question's id, or else the draft's. */
  id: string;
  question?: Message;
  /** The mailbox that owes, or that has written the draft. */
  mailbox: string;
  written?: DraftWithEvidence;
  acknowledgement?: StagedAcknowledgement;
  /** The person's reason, which may be empty, if they have rejected its draft. */
  rejection?: string;
  /** What its agent has found it to need, if that is not an answer. */
  finding?: Findings;
  /** Mail for the person that expects no reply. */
  notice?: Message;
  /** The mail as it was when this row was read. */
  questions: Questions;
}

export interface Scope {
  /** Only this mailbox's. */
  mailbox?: string;
  /** Only what has a draft. */
  onlyDrafts?: boolean;
}

export interface Listed {
  /** The most urgent first. */
  rows: Row[];
  mail: Scan;
  questions: Questions;
  /** When each of the questions that are left out as snoozed returns. */
  snoozeEnds: number[];
}

/** What a row's place in the order goes by. */
function messageOf({ question, written, notice }: Row): Message | undefined {
  return question ?? notice ?? written?.original ??
    (written && isHeld(written.file) ? written.file.message : undefined);
}

function isCorrection({ written }: Row): boolean {
  return written?.kind === "follow-up";
}

export interface RowsRequest extends Watched {
  /** A reading of a moment ago, whose handled mail is taken over, so that no archive is read again. */
  earlier?: Questions;
}

/** The rest of some pending messages' threads, by an earlier reading. Undefined if those threads have changed since. */
function handledAround(
  earlier: Questions,
  seeds: Message[],
  pending: Questions,
): Message[] | undefined {
  const members = earlier.tiedTo(seeds.map((one) => earlier.refreshed(one)));
  const isSame = (one: Message): boolean =>
    earlier.find(messageId(one)) !== undefined && pending.find(messageId(one))?.folder === "inbox";
  return [...seeds, ...members.filter(isPending)].every(isSame)
    ? members.filter((one) => !isPending(one)).map((one) => ({
      ...one,
      age: ageOf(one.file, pending.now),
    }))
    : undefined;
}

/** The owed questions and the drafts. It writes nothing. */
export function readRows(
  workspace: Workspace,
  scope: Scope = {},
  { earlier, ...watched }: RowsRequest = {},
): Listed {
  const { policy } = loadSettings(workspace);
  const { root, state } = checked(workspace);
  const inboxes = scanQuestions(root, walkOf(workspace, watched));
  const { mail } = inboxes;
  const queue = readQueue(state);
  const allProposed = readProposals(state);
  const senders = mail.mailboxes.filter(({ hasOutbox }) => hasOutbox).map(({ name }) => name);
  const files = agentDraftFiles(workspace, allProposed, senders);
  const owed = messagesIn(mail).filter((one) => isQuestion(one) && !one.unreadable);
  const originals = originalsOf(workspace, files);
  const notices = personsNotices(mail);
  const seeds = [...owed, ...notices, ...originals];
  const circumstances = { ...mail, snoozes: queue.snoozes };
  const handled = earlier && handledAround(earlier, seeds, inboxes.questions);
  const reading = handled
    ? {
      questions: new Questions(
        [...messagesIn(mail), ...handled],
        namesOf(mail),
        circumstances,
      ),
      gaps: [],
    }
    : readAround(root, seeds, circumstances);
  const { questions } = reading;

  const evidenceOf = evidenceReader(workspace);
  const rows = new Map<string, Row>();
  for (const [id, question] of byId(owed)) {
    rows.set(id, { id, question, mailbox: question.mailbox, questions });
  }
  for (
    const proposed of allProposed.filter(({ question, outcome }) => outcome && rows.has(question))
  ) {
    const row = rows.get(proposed.question)!;
    if (proposed.outcome === "rejected") row.rejection = proposed.body.trim();
    row.finding = findingOf(questions, row.question!, proposed, evidenceOf);
  }
  for (const [id, notice] of byId(notices)) {
    rows.set(id, { id, notice, mailbox: HUMAN, questions });
  }
  const drafts = files.map((file) => examineAgentDraft(workspace, reading, file));
  for (const written of withEvidence(workspace, drafts.filter(({ arrival }) => !arrival))) {
    const { id, original, kind, from: mailbox } = written;
    const row = original && kind === "answer" ? rows.get(messageId(original)) : undefined;
    if (row && !row.written) row.written = written;
    // An agent waits for a word on what is held. What `propose` made lapses with its question.
    else if (isHeld(written.file)) rows.set(id, { id, mailbox, written, questions });
  }
  for (
    const acknowledgement of queue.staged.length > 0 ? examineQueue(mail, queue, policy).drafts : []
  ) {
    const { id, message = "", from = "?", status } = acknowledgement;
    if (rows.get(message)?.written) continue;
    // A row has one thing to show, and so one for a key to act on.
    const row = rows.get(message)?.finding ? undefined : rows.get(message);
    if (row && (status === "ready" || (scope.onlyDrafts && status !== "stale"))) {
      row.acknowledgement = acknowledgement;
    } else if (scope.onlyDrafts && !row && status !== "stale") {
      rows.set(id, { id, mailbox: from, acknowledgement, questions });
    }
  }

  const snoozeEnds: number[] = [];
  const isListed = ({ mailbox, question, written, acknowledgement }: Row): boolean => {
    if (scope.mailbox !== undefined && mailbox !== scope.mailbox) return false;
    // An approval hides all but its agent's held reply. Another machine's is only a claim.
    const approval = question && questions.approvalOf(question);
    if (approval && !approval.machine) return written !== undefined && isHeld(written.file);
    if (scope.onlyDrafts) return Boolean(written ?? acknowledgement);
    const until = question && questions.snoozeEnd(question) || 0;
    if (until > mail.now) snoozeEnds.push(until);
    return until <= mail.now;
  };
  const byUrgency = inOrderOfUrgency(questions);
  const inOrder = (a: Row, b: Row): number => {
    const first = messageOf(a);
    const second = messageOf(b);
    if (!first || !second) return Number(!first) - Number(!second);
    // A held follow-up comes before the question that it corrects.
    return byUrgency(first, second) || Number(isCorrection(b)) - Number(isCorrection(a));
  };
  return { rows: [...rows.values()].filter(isListed).sort(inOrder), mail, questions, snoozeEnds };
}

/** Whether every word is in a row's names, its subject or its id. */
export function fitsFilter(
  { id, mailbox, question, written, notice }: Row,
  words: string[],
): boolean {
  const { from = "", subject = "" } = (question ?? notice)?.header ??
    { from: written?.to, subject: written?.subject };
  const text = folded(`${id} ${mailboxTitle(mailbox)} ${from} ${subject}`);
  return words.every((word) => text.includes(word));
}
