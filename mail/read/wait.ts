import { usageError } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { SECOND, SETTLED_AFTER, sleep } from "../../core/time.ts";
import { findMessages } from "../../mailbox/find.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { isBroadcast } from "../../mailbox/kinds.ts";
import {
  archiveOf,
  isDebt,
  isOrder,
  type Message,
  roleOf,
  saysFollowUp,
} from "../../mailbox/message.ts";
import { type HeldMessage, readStillHeld, rejectionNoticeOf } from "../../mailbox/outbox.ts";
import { machineLogPaths } from "../../mailbox/sync/machines.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { laterThanAnswer } from "../../questions/changes.ts";
import {
  certainStatus,
  circumstancesOf,
  readAround,
  type Reading,
} from "../../questions/from_history.ts";
import { needsGuess } from "../../questions/guess.ts";
import { isAwaited, isOwedMessage, type MailStatus, statusOfHeld } from "../../questions/status.ts";
import { untouchedThread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import { answeredMailbox } from "../send/route.ts";
import type { Actor } from "../who/actor.ts";
import { heldMeantByEach, resolveEach } from "../who/resolve.ts";

const LOOK_EVERY = 250;
const IN_TRANSIT = 3 * SECOND;

/** The status of a request while nothing shows that it has ended. */
function stillWaiting(message: Message): MailStatus {
  const thread = untouchedThread(message);
  return { message, role: roleOf(message), state: thread.state, thread };
}

/**
 * Corrects a status for a root that a sync tool shares. There, a request can reach the archive
 * before its answer or its log entry arrives, so it counts as waiting until they do.
 */
function asSynced(threads: Threads, status: MailStatus): MailStatus {
  const { message, state, thread } = status;
  if (state === "done" && !thread?.answer) {
    const done = threads.doneEntryOf(message);
    return done && !done.delivered ? status : stillWaiting(message);
  }
  // The person may have answered on another machine, and this machine cannot confirm such an
  // answer.
  const archived = isOwedMessage(status) ? threads.asIfArchived(message) : undefined;
  if (archived?.answer && !needsGuess(archived.answer)) {
    return { ...status, state: archived.state, thread: archived };
  }
  return state === "unknown" ? stillWaiting(message) : status;
}

function statusIn(workspace: Workspace, mail: Reading, asked: Message): MailStatus {
  const { threads, gaps: [gap] } = mail;
  // A message is missing only while it is being moved, or while a sync tool has removed it.
  const current = threads.find(messageId(asked));
  if (!current && !workspace.isSynced) {
    if (gap) throw new GapError(gap);
    return { message: asked, role: roleOf(asked), state: "unknown" };
  }
  const statuses = threads.everyLatest(
    current ?? { ...asked, folder: archiveOf(asked) },
  )
    .map((one) =>
      workspace.isSynced ? asSynced(threads, threads.statusOf(one)) : certainStatus(mail, one)
    );
  return statuses.find(({ thread }) => thread?.answer) ?? statuses.find(isAwaited) ?? statuses[0];
}

/** The change times of every folder and log that an answer or an ending would touch. */
function changeTimes(workspace: Workspace, waits: Waiting[]): number[] {
  const { root } = workspace;
  const bySender = new Map(waits.map(({ asked }) => [asked.header.from, asked]));
  const folders = new Set([
    ...[...bySender.values()].map((asked) => answeredMailbox(workspace, asked, true))
      .flatMap((sender) => [`${sender}/inbox`, `${sender}/archive`]),
    ...waits.map(({ status: { message } }) => `${message.mailbox}/${message.folder}`),
  ]);
  return [...[...folders].map((path) => `${root}/${path}`), ...machineLogPaths(root)]
    .map((path) => statTarget(path)?.ctime?.getTime() ?? 0);
}

/**
 * The result for a held message that was never delivered. If it was rejected, the notice with the
 * reason serves as its answer.
 */
async function unsentStatus(
  { root, clock }: Workspace,
  held: HeldMessage,
): Promise<Omit<Awaited, "at">> {
  // A rejection holds this lock until it has delivered its notice.
  using _lock = await lockMail(root);
  const notice = rejectionNoticeOf(root, held, clock());
  return { status: statusOfHeld(held), answer: notice && { message: notice, role: "notice" } };
}

/**
 * Whether a held message has been neither delivered nor ended. This looks at its own outbox only.
 */
function isUntouched(root: string, { id, from }: HeldMessage): boolean {
  return readStillHeld(root, from, 0).some((one) => one.id === id);
}

function requireAnswerable(asked: Message): void {
  if (!isBroadcast(asked) && (isDebt(asked) || isOrder(asked))) return;
  throw usageError(
    `${messageId(asked)} expects no reply`,
    saysFollowUp(asked)
      ? `it adds to ${asked.header.inReplyTo}, so wait for that`
      : `"coord sent" lists what can be waited for`,
  );
}

/** How one wait has ended. The status is an open one only after the time-out. */
export interface Awaited {
  /** The position of its reference among those that were given. */
  at: number;
  status: MailStatus;
  /** The status of its answer. */
  answer?: MailStatus;
  /** What has been written in its thread since that answer. */
  later?: MailStatus[];
}

interface Waiting extends Awaited {
  asked: Message;
  /** How often the request was found in the archive with neither an answer nor a log entry. */
  doubts: number;
}

/**
 * Waits until some questions or orders have ended, through their release and any forward, and
 * yields each as it does. It looks at a few folders' times, and reads mail only when they change.
 */
export async function* waitForEach(
  workspace: Workspace,
  actor: Actor,
  { references, timeout = Infinity }: { references: string[]; timeout?: number },
): AsyncGenerator<Awaited> {
  const { root, clock, isSynced } = workspace;
  requireRoot(workspace);
  // The wall clock can be set back, so the time-out uses the monotonic one.
  const started = performance.now();
  const left = (): number => timeout - (performance.now() - started);
  /**
   * The references that name no mail yet: held messages, and files that a sync tool is in the
   * middle of moving.
   */
  let early: { reference: string; at: number; held?: HeldMessage }[] = references.map((
    reference,
    at,
  ) => ({
    reference,
    at,
  }));
  let waits: Waiting[] = [];
  let seen: string | undefined;

  while (true) {
    const isLast = left() <= 0;
    const isStillHeld = !isLast && early.every(({ held }) => held && isUntouched(root, held));
    const drafts = isStillHeld
      ? early.map(({ held }) => held)
      : heldMeantByEach(workspace, early.map(({ reference }) => reference));
    const ready: typeof early = [];
    const unready: typeof early = [];
    for (const [i, one] of early.entries()) {
      const held = drafts[i];
      if (held) requireAnswerable(held.message);
      if (held?.ending) yield { at: one.at, ...await unsentStatus(workspace, held) };
      else if (held && isLast) yield { at: one.at, status: statusOfHeld(held) };
      else if (held) unready.push({ ...one, reference: held.id, held });
      else ready.push(one);
    }
    const mayBeInTransit = isSynced && !isLast && ready.length > 0 &&
      (performance.now() - started < IN_TRANSIT || ready.some(({ held }) => held));
    const named = ready.map(({ reference }) => reference);
    const found = mayBeInTransit
      ? findMessages(root, named, { now: clock() })
      : ready.length > 0
      ? resolveEach(workspace, named, actor)
      : [];
    for (const [i, asked] of found.entries()) {
      if (asked === undefined) unready.push(ready[i]);
      else {
        requireAnswerable(asked);
        waits.push({
          at: ready[i].at,
          asked,
          status: stillWaiting(asked),
          doubts: 0,
        });
        seen = undefined;
      }
    }
    early = unready;

    // The times are taken before the mail is read, so that no change falls between the two.
    const times = changeTimes(workspace, waits);
    if (waits.length > 0 && times.join() !== seen) {
      seen = times.every((time) => Math.abs(clock() - time) > SETTLED_AFTER)
        ? times.join()
        : undefined;
      const mail = readAround(root, waits.map(({ asked }) => asked), circumstancesOf(workspace));
      for (const wait of waits) {
        wait.status = statusIn(workspace, mail, wait.asked);
        const { thread } = wait.status;
        wait.answer = thread?.answer && mail.threads.statusOf(thread.answer);
        wait.later = thread && laterThanAnswer(mail.threads, thread).map(mail.threads.statusOf);
      }
    }
    // Another program may have archived the request and be about to deliver its answer, so look a
    // few more times.
    const isDoubtful = (wait: Waiting): boolean =>
      wait.status.state === "unknown" && seen === undefined && wait.doubts++ < 6;
    const { open = [], ended = [] } = Object.groupBy(
      waits,
      (wait) => !isLast && (isAwaited(wait.status) || isDoubtful(wait)) ? "open" : "ended",
    );
    yield* ended;
    waits = open;
    if (early.length + waits.length === 0) return;
    await sleep(Math.min(LOOK_EVERY, Math.max(0, left())));
    workspace.signal?.throwIfAborted();
  }
}
