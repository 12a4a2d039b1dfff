import { asCoordError, failure } from "../../core/errors.ts";
import { PENDING_FOLDERS } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  archiveOf,
  isPending,
  isQuestion,
  isRequest,
  type Message,
  relativePath,
} from "../../mailbox/message.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import { beginMove, finishMove, type Move, syncMoves } from "../../mailbox/write/move.ts";
import { statusesOf } from "../../questions/from_history.ts";
import type { MailStatus } from "../../questions/status.ts";
import type { Act } from "../../workspace/state/log.ts";
import { record } from "../../workspace/state/record_acts.ts";
import { type ProgressOptions, warnOfGaps, type Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { askAboutThreads, type Attended, canAsk } from "../who/consent.ts";
import { refuseHeldFollowUp, refuseUnseen } from "../who/follow_ups.ts";
import { requireOwnWork } from "../who/owner.ts";
import { type Candidates, candidatesOf, type Closing } from "./candidates.ts";
import { inBatches, type LockedMail, lockThreads } from "./lock_threads.ts";

const BATCH = 50;

export interface CloseRequest extends ProgressOptions {
  closing: Closing;
  /** Is called with the candidates before anything moves. If it returns false, nothing does. */
  agrees?: (candidates: Candidates) => boolean | Promise<boolean>;
}

/** The result of archiving messages without an answer. */
export interface Closed extends Candidates {
  /** Absent if `agrees` said no. */
  archived?: Message[];
  /** How many of the archived messages were owed. */
  unanswered: number;
  /** How many follow-ups were archived with their requests. */
  followUps: number;
  /** The messages that had ended, and that an interrupted command had left pending. */
  finished: MailStatus[];
  /** The messages that another command archived first. */
  lost: MailStatus[];
  /** How many could not be moved. There was a warning for each cause. */
  failures: number;
}

/** Runs each step, and warns of those that fail. */
function eachOf<T>({ warn }: Workspace, items: T[], step: (item: T) => void): void {
  for (const item of items) {
    try {
      step(item);
    } catch (error) {
      warn(asCoordError(error));
    }
  }
}

/**
 * A question stays in its inbox while its reply is held. Closing it would leave that reply unsent.
 */
function refuseHeldReplies({ root, clock }: Workspace, requests: Message[]): void {
  const ids = new Set<string | undefined>(requests.map(messageId));
  const held = [...new Set(requests.map(({ mailbox }) => mailbox))]
    .flatMap((mailbox) => readStillHeld(root, mailbox, clock()))
    .find(({ header }) => ids.has(header.inReplyTo));
  if (held === undefined) return;
  throw failure(
    `nothing was done, since the reply to ${held.header.inReplyTo} is held`,
    `leave that question until a person releases the reply, or first run "coord retract ${held.id}"`,
  );
}

/**
 * Archives several messages, which share their fsync. Returns those that moved, and those that
 * another command had moved first.
 */
function archiveBatch(
  workspace: Workspace,
  batch: Message[],
): { moved: Message[]; gone: Message[] } {
  const { root } = workspace;
  const moves: Move<Message>[] = [];
  const moved: Message[] = [];
  const gone: Message[] = [];
  eachOf(workspace, batch, (message) => {
    const begun = beginMove(root, message, archiveOf(message));
    if (begun) moves.push(begun);
    else gone.push(message);
  });
  eachOf(workspace, [...Map.groupBy(moves, ({ isResumed }) => isResumed)], ([isResumed, some]) => {
    syncMoves(root, some);
    const acts = some.map(({ source }) => source).filter(isRequest)
      .map((one): Act => ({ event: "closed", message: messageId(one), to: one.mailbox }));
    record(workspace, acts, isResumed);
    eachOf(workspace, some, (begun) => {
      finishMove(root, begun);
      moved.push(begun.source);
    });
  });
  return { moved, gone };
}

/**
 * Archives messages without answering them. Each closed request is logged, since it would otherwise
 * look like one whose answer was lost.
 */
export async function closeMail(
  workspace: Attended,
  actor: Actor,
  request: CloseRequest,
): Promise<Closed> {
  const candidates = candidatesOf(workspace, actor, request);
  const { messages, archivedAlready, gaps } = candidates;
  warnOfGaps(workspace, gaps);
  const closed: Closed = {
    ...candidates,
    unanswered: 0,
    followUps: 0,
    finished: [],
    lost: [],
    failures: 0,
  };
  const { unseen, threads: before } = candidates;
  if (!canAsk(workspace)) refuseUnseen(workspace, before, unseen);
  if (!("olderThan" in request.closing)) {
    const requests = messages.filter(isRequest);
    refuseHeldFollowUp(workspace, before, requests.map(before.threadOf));
    if (workspace.agentMarker) refuseHeldReplies(workspace, requests);
  }
  for (const one of messages.filter(isRequest)) {
    requireOwnWork(workspace, actor, before.threadOf(one));
  }
  if (await request.agrees?.(candidates) === false) return closed;
  if (unseen.length > 0) {
    const requests = unseen.map(({ thread }) => thread.request);
    using mail = await lockThreads(workspace, requests);
    await askAboutThreads(workspace, mail, requests, [{ act: "close" }]);
  }
  const archived: Message[] = [];
  const lost: Message[] = [];
  const chosen = new Set(messages.map(relativePath));
  const act = ({ threads, finished }: LockedMail, given: Message[]): void => {
    const batch = given.filter((one) => {
      const news = isRequest(one) &&
        threads.threadOf(one).followUps.find((added) =>
          !threads.withOriginals(added).some((known) => before.find(messageId(known)))
        );
      if (news) {
        workspace.warn({
          problem: `${messageId(one)} has just been followed up, and stays`,
          remedy: `"coord show ${messageId(one)}" has that`,
        });
      }
      return !news;
    });
    request.onProgress?.(archived.length, messages.length);
    const { moved, gone } = archiveBatch(workspace, batch.filter(isPending));
    for (const message of gone) {
      const status = finished.get(messageId(message));
      if (status) closed.finished.push(status);
      (status ? archived : lost).push(message);
    }
    archived.push(...moved);
    closed.unanswered += moved.filter(isQuestion).length;
    // Follow-ups of a request that is already archived are archived too. A crash left them, or they
    // came late.
    const ended = [...moved, ...batch.filter((one) => !isPending(one))];
    const along = ended.flatMap((one) => threads.everyFollowUpOf(one))
      .filter((one) => isPending(one) && !chosen.has(relativePath(one)));
    closed.followUps += archiveBatch(workspace, along).moved.length;
  };
  const all = [...messages, ...archivedAlready.map(({ message }) => message)];
  try {
    await inBatches(workspace, all, act, { folders: PENDING_FOLDERS, size: BATCH });
  } catch (error) {
    workspace.warn(asCoordError(error));
  }
  const failures = messages.length - archived.length - lost.length;
  return { ...closed, archived, lost: statusesOf(workspace, lost), failures };
}
