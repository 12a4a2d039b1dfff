import { asCoordError, failure } from "../../core/errors.ts";
import { largestFirst, type Measured, unknown } from "../../core/measured.ts";
import { baseName } from "../../core/paths.ts";
import { shortened } from "../../core/words.ts";
import { addresseeOf } from "../../mail/send/addressee.ts";
import { type Letter, renderLetter } from "../../mail/send/letter.ts";
import { replyLetter } from "../../mail/send/reply_letter.ts";
import { routeOf } from "../../mail/send/route.ts";
import type { Actor } from "../../mail/who/actor.ts";
import { maySeeHeld } from "../../mail/who/identify.ts";
import { findMessages } from "../../mailbox/find.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN, isBroadcast, isRepositoryMailbox } from "../../mailbox/kinds.ts";
import {
  type Address,
  choiceOf,
  dueTimeOf,
  isOrder,
  isQuestion,
  type Message,
} from "../../mailbox/message.ts";
import {
  arrivalOf,
  hasAddressee,
  hasOutbox,
  type HeldMessage,
  readOutbox,
  readStillHeld,
} from "../../mailbox/outbox.ts";
import { whereIs } from "../../mailbox/presence.ts";
import { livingSuccessor, readRetirement, retiredError } from "../../mailbox/retirement.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { newsSince, threadFingerprint } from "../../questions/changes.ts";
import { circumstancesOf, readAround, type Reading } from "../../questions/from_history.ts";
import { hasEnded } from "../../questions/status.ts";
import { hasApproval } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { inOrderOfUrgency } from "../../questions/urgency.ts";
import { howItEnded } from "../../questions/wording.ts";
import { warnOfGaps, type Workspace } from "../../workspace/workspace.ts";
import {
  type ChangedFile,
  changesFingerprint,
  changesNamedIn,
  outdatedReason,
} from "../code/changes.ts";
import { codeFinder, type DraftedFrom, type Provenance } from "../code/drafted_from.ts";
import { type Proposal, readProposals } from "./proposals.ts";
import { type SecondReading, secondReadingOf } from "./second_reading.ts";

/** One of the reasons why a draft or a verdict is outdated. */
export const THREAD_CHANGED = "its thread has changed since it was written";

/** A message that an agent has drafted, compared with the mail as it is now. */
export interface AgentDraft {
  id: string;
  file: AgentDraftFile;
  from: string;
  to: string;
  kind: "answer" | "follow-up" | "question" | "notice" | "broadcast" | "order";
  subject: string;
  body: string;
  /** The agent that wrote it, according to its file. */
  author: string;
  /** The message that it replies to. */
  original?: Message;
  /** The mail that it was compared with. */
  threads: Threads;
  /** The age of the message that it replies to, or else of the draft itself. */
  age: Measured<number>;
  /**
   * A stale draft cannot be sent. An outdated one can, once the person has been shown what changed.
   */
  status: "ready" | "outdated" | "stale";
  /** Why it is not ready. */
  reason?: string;
  /** What has joined the thread since it was written. */
  news: Message[];
  /** The sender's other held replies to the same message, oldest first. */
  otherHeld: HeldMessage[];
  /** A fingerprint of its thread as that is now. */
  threadVersion?: string;
  /** What a release sends. */
  letter?: Letter;
  /** The delivered message, if an interrupted release has sent it already. */
  arrival?: Address;
}

/**
 * An agent's draft that has also been compared with its repository. Only such a draft is shown or
 * sent.
 */
export interface DraftWithEvidence extends AgentDraft, DraftChecks {}

/** The facts that help the person to judge whether an agent's text is right. */
export interface DraftChecks {
  /** The code that it was written from, in which its citations are looked up. */
  code: Measured<DraftedFrom>;
  /** The files that it names, and that have changed since. */
  changes: Measured<ChangedFile[]>;
  secondReading?: SecondReading;
}

/**
 * The file of an agent's draft: a held message in its sender's outbox, or a draft of `propose` in
 * the state folder.
 */
export type AgentDraftFile = HeldMessage | Proposal;

/**
 * Whether a draft is an agent's own message that waits in its outbox, rather than one that
 * `propose` made.
 */
export function isHeld(file: AgentDraftFile): file is HeldMessage {
  return file.kind === "held";
}

function kindOfLetter(
  { to, isOrder, followUp, inReplyTo, replyExpected }: Letter,
): AgentDraft["kind"] {
  if (isOrder) return "order";
  if (inReplyTo) return followUp ? "follow-up" : "answer";
  return isBroadcast({ mailbox: to }) ? "broadcast" : replyExpected ? "question" : "notice";
}

/**
 * The letter that a release would send. It is routed anew like any other, so only the subject and
 * the body come from the file.
 */
function letterOf(
  workspace: Workspace,
  mail: Reading,
  file: AgentDraftFile,
  named?: Message,
): Letter {
  const { header: { subject, replyExpected: expects }, body, flaw } = file;
  if (flaw) throw failure(flaw, "");
  if (file.question && !named) throw failure("the message that it replies to is gone", "");
  const from = isHeld(file) ? file.from : named!.mailbox;
  if (from === HUMAN) throw failure("only the person answers their own mail", "");
  if (readRetirement(workspace.root, from)) throw retiredError(workspace.root, from);
  const replyExpected = expects !== "no";
  const asking = {
    options: file.header.options,
    due: dueTimeOf(file),
  };
  if (named) {
    const route = routeOf(workspace, mail, { acting: { mailbox: from }, named }, {
      create: true,
      replyExpected,
    });
    return replyLetter(route, {
      subject,
      body,
      // A follow-up that was held until its thread had ended asks again only if it has a deadline.
      replyExpected: replyExpected || undefined,
      ...asking,
      choice: choiceOf(file),
      keepOpen: file.header.keepOpen === "yes",
    });
  }
  const held = file as HeldMessage;
  if (!hasAddressee(held) || !subject) throw failure("it lacks an addressee or a subject", "");
  const { mailbox } = held.message;
  const to = isRepositoryMailbox(mailbox)
    ? addresseeOf(workspace, livingSuccessor(workspace.root, mailbox) ?? mailbox, true)
    : mailbox;
  const takesQuestions = to !== BROADCAST;
  return {
    from,
    to,
    subject,
    body,
    replyExpected: replyExpected && takesQuestions,
    ...asking,
    isOrder: to !== HUMAN && takesQuestions && isOrder(held.message),
  };
}

/**
 * Compares a draft with the mail. `mail` must hold the message that the draft replies to, with its
 * thread.
 */
export function examineAgentDraft(
  workspace: Workspace,
  mail: Reading,
  file: AgentDraftFile,
): AgentDraft {
  const { threads } = mail;
  const { id, header, fields, body } = file;
  const original = threads.find(file.question);
  const held = isHeld(file) ? file : undefined;
  const isAdded = header.followUp === "yes";
  const draft: AgentDraft = {
    id,
    file,
    from: held?.from ?? original?.mailbox ?? header.from ?? "?",
    to: header.to ?? "?",
    kind: isAdded ? "follow-up" : file.question ? "answer" : "notice",
    subject: header.subject ?? "",
    body,
    author: shortened(header.draftedBy ?? "unknown", 40),
    original,
    threads,
    age: (original ?? held?.message)?.age ?? unknown("it is gone"),
    status: "stale",
    news: [],
    otherHeld: [],
    arrival: isHeld(file)
      ? arrivalOf(workspace.root, file)
      : original && threads.repliesTo(original).find((one) => one.header.draftId === id),
  };
  const status = original && threads.statusOf(original);
  // If an agent has two held replies, releasing the first must not make the second, its correction,
  // stale.
  const isOwnReleased = ({ header }: Message): boolean =>
    header.draftId !== undefined && threads.names.same(header.from, held?.from);
  const answer = status?.thread?.answer;
  const isEnded = status && isQuestion(original) && hasEnded(status) && !isAdded &&
    !(answer && isOwnReleased(answer));
  if (isEnded && fields["had-ended"] !== "yes") {
    return { ...draft, reason: `its question was ${howItEnded(status)}` };
  }
  // An answer that was drafted before the approval would end the request with the work not done.
  if (status?.thread && hasApproval(status.thread) && !held) {
    return { ...draft, reason: "its question is approved" };
  }
  try {
    const letter = letterOf(workspace, mail, file, original);
    renderLetter(workspace.root, letter, 0);
    // The agent's own earlier held reply is no news to it. That reply keeps its id when it is
    // released.
    const isKnown = (one: Message): boolean =>
      isOwnReleased(one) && one.file < baseName(file.path) && one.header.draftId === messageId(one);
    const news = (original ? newsSince(threads, original, fields["drafted-after"]) : [])
      .filter((one) => !isKnown(one));
    const otherHeld = held && original
      ? readStillHeld(workspace.root, held.from, threads.now).filter((other) =>
        other.id !== id && other.header.inReplyTo === header.inReplyTo
      )
      : [];
    return {
      ...draft,
      to: letter.to,
      subject: letter.subject,
      kind: kindOfLetter(letter),
      status: news.length > 0 ? "outdated" : "ready",
      reason: news.length > 0 ? THREAD_CHANGED : undefined,
      news,
      otherHeld,
      threadVersion: original && threadFingerprint(threads, original),
      letter,
    };
  } catch (thrown) {
    const { cause, problem } = asCoordError(thrown);
    // An I/O error is thrown on, since it does not mean that the draft is stale.
    if (cause) throw thrown;
    return { ...draft, reason: problem };
  }
}

/** The file of every agent's draft, including any that an interrupted release has delivered. */
export function agentDraftFiles(
  { root, state, clock }: Workspace,
  proposed: Proposal[] = readProposals(state),
  senders: string[] = listMailboxes(root).filter((name) => hasOutbox(root, name)),
): AgentDraftFile[] {
  return [
    ...proposed.filter(({ outcome }) => outcome === undefined),
    ...senders.flatMap((name) => readOutbox(root, name, clock())),
  ];
}

/** The messages that some drafts reply to. */
export function originalsOf({ root, clock }: Workspace, files: AgentDraftFile[]): Message[] {
  const ids = files.flatMap((file) => file.question?.match(/^[0-9a-f]{12}$/) ?? []);
  if (ids.length === 0) return [];
  return findMessages(root, ids, { now: clock() }).filter((one) => one !== undefined);
}

/**
 * The commit and checkout that a draft was written from. Any agent can write a held file, so its
 * checkout is looked up and not read from the file.
 */
function provenanceOf(workspace: Workspace, file: AgentDraftFile): Provenance {
  if (!isHeld(file)) return { ...file.fields, mailbox: file.header.from ?? "" };
  const { path, machine } = whereIs(workspace, file.from) ?? {};
  return { ...file.fields, mailbox: file.from, checkout: machine ? undefined : path };
}

/** Returns a function that compares a draft's file with its repository as that is now. */
export function draftChecker(workspace: Workspace): (file: AgentDraftFile) => DraftChecks {
  const findCode = codeFinder(workspace);
  return (file) => {
    const code = findCode(provenanceOf(workspace, file));
    const secondReading = isHeld(file) ? undefined : secondReadingOf(file);
    return { code, changes: changesNamedIn(file.body, code), secondReading };
  };
}

/** Compares each draft with its repository. One that names a changed file is outdated. */
export function withEvidence(workspace: Workspace, drafts: AgentDraft[]): DraftWithEvidence[] {
  const check = draftChecker(workspace);
  return drafts.map((draft) => {
    const checks = check(draft.file);
    const reason = draft.status === "ready" && outdatedReason(checks.changes);
    return reason ? { ...draft, ...checks, status: "outdated", reason } : { ...draft, ...checks };
  });
}

/** A string that differs whenever a draft would be shown differently. */
export function versionOf({ file, threadVersion, changes, otherHeld }: DraftWithEvidence): string {
  return `${file.text} ${threadVersion} ${changesFingerprint(changes)} ${
    otherHeld.map(({ id }) => id)
  }`;
}

/** The written drafts that wait, the most urgent first. It takes no lock and writes nothing. */
export function waitingAgentDrafts(workspace: Workspace): DraftWithEvidence[] {
  const files = agentDraftFiles(workspace);
  if (files.length === 0) return [];
  const mail = readAround(
    workspace.root,
    originalsOf(workspace, files),
    circumstancesOf(workspace),
  );
  warnOfGaps(workspace, mail.gaps);
  const drafts = files.map((file) => examineAgentDraft(workspace, mail, file));
  return withEvidence(workspace, drafts.filter(({ arrival }) => !arrival))
    .sort((a, b) =>
      a.original && b.original
        ? inOrderOfUrgency(mail.threads)(a.original, b.original)
        : Number(!a.original) - Number(!b.original) || largestFirst(a.age, b.age)
    );
}

/**
 * Whether a draft must be hidden from the caller. No agent is shown what `propose` has drafted,
 * since it may be the asker, and no person has checked the draft.
 */
export function isHiddenFrom(
  workspace: Workspace,
  actor: Actor,
  { file, from, to }: Pick<AgentDraft, "file" | "from" | "to">,
): boolean {
  return !maySeeHeld(workspace, actor, { from, to }) ||
    (workspace.agentMarker !== undefined && !isHeld(file));
}
