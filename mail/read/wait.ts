import { usageError } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { SECOND, SETTLED_AFTER, sleep } from "../../core/time.ts";
import { findMessages } from "../../mailbox/find.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { readHistory } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { isShared } from "../../mailbox/kinds.ts";
import { machineLogPaths } from "../../mailbox/machines.ts";
import { isDebt, isOrder, type Message } from "../../mailbox/message.ts";
import { type Held, rejectionSuffix } from "../../mailbox/outbox.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { certainStatus, circumstancesOf, readAround } from "../../questions/from_history.ts";
import {
  isOpen,
  isOwed,
  type Questions,
  type Status,
  statusOfHeld,
} from "../../questions/status.ts";
import { requireRoot, type Workspace } from "../../state/workspace.ts";
import { answeredMailbox } from "../send/reply.ts";
import type { Actor } from "../who/actor.ts";
import { heldMeantBy, resolveMessage } from "../who/resolve.ts";

const LOOK_EVERY = 250;
const IN_TRANSIT = 3 * SECOND;

/** With a sync tool, an archived question proves nothing: its answer, or the record of its end, may be on the way. */
function asSynced(questions: Questions, status: Status): Status {
  const { message, state } = status;
  const waiting: Status = { ...status, state: "waiting" };
  if (state === "done" && !status.answer) {
    const done = questions.doneEntryOf(message);
    return done && !done.delivered ? status : waiting;
  }
  // The person may have answered on another machine, which this state cannot vouch for.
  const [answer] = isOwed(status)
    ? questions.validAnswersTo({ ...message, folder: "archive" })
    : [];
  if (answer && !questions.isGuessed(answer)) return { ...status, state: "answered", answer };
  return state === "unknown" ? waiting : status;
}

function statusNow(workspace: Workspace, asked: Message): Status {
  const mail = readAround(workspace.root, [asked], circumstancesOf(workspace));
  const { questions, gaps: [gap] } = mail;
  // Missing only in the instant of a move, or when it is away.
  const current = questions.find(messageId(asked));
  if (!current && !workspace.isSynced) {
    if (gap) throw new GapError(gap);
    return { message: asked, state: "unknown" };
  }
  const statuses = questions.everyLatest(
    current ?? { ...asked, folder: isOrder(asked) ? "orders/archive" : "archive" },
  )
    .map((one) =>
      workspace.isSynced ? asSynced(questions, questions.statusOf(one)) : certainStatus(mail, one)
    );
  return statuses.find(({ answer }) => answer) ?? statuses.find(isOpen) ?? statuses[0];
}

/** When each thing last changed that an answer or an end would change. */
function changeTimes(root: string, { mailbox, folder }: Message, sender: string): number[] {
  const folders = [`${sender}/inbox`, `${sender}/archive`, `${mailbox}/${folder}`];
  return [...folders.map((path) => `${root}/${path}`), ...machineLogPaths(root)]
    .map((path) => statTarget(path)?.ctime?.getTime() ?? 0);
}

/** A draft that was never delivered. The answer of a rejected one is the notice with the reason. */
async function unsentStatus({ root, clock }: Workspace, held: Held): Promise<Status> {
  // A rejection holds this until its notice is there.
  using _lock = await lockMail(root);
  const [notice] = readHistory(root, {
    now: clock(),
    mailboxes: [held.from],
    folders: ["inbox", "archive"],
    wanted: ({ file }) => file.endsWith(rejectionSuffix(held.id)),
  }).messages;
  return { ...statusOfHeld(held), answer: notice };
}

function requireAnswerable(asked: Message): void {
  if (!isShared(asked) && (isDebt(asked) || isOrder(asked))) return;
  throw usageError(
    `${messageId(asked)} expects no reply`,
    `"coord sent" lists what can be waited for`,
  );
}

/**
 * Waits until a question or an order has ended, through its release and any forward. The status is an open
 * one only after the time-out. It looks at a few folders' times, and reads mail only when they change.
 */
export async function waitFor(
  workspace: Workspace,
  actor: Actor,
  { reference, timeout = Infinity }: { reference: string; timeout?: number },
): Promise<Status> {
  const { root, clock } = workspace;
  const deadline = clock() + timeout;
  const pause = async (): Promise<void> => {
    await sleep(Math.min(LOOK_EVERY, Math.max(0, deadline - clock())));
    workspace.signal?.throwIfAborted();
  };
  requireRoot(workspace);
  // A sync tool shows a file that moves under neither name for a while.
  let mayBeMissingUntil = workspace.isSynced ? Math.min(deadline, clock() + IN_TRANSIT) : 0;
  for (let held; (held = heldMeantBy(workspace, reference)); await pause()) {
    if (workspace.isSynced) mayBeMissingUntil = deadline;
    requireAnswerable(held.message);
    if (held.ending) return await unsentStatus(workspace, held);
    if (clock() >= deadline) return statusOfHeld(held);
  }
  while (clock() < mayBeMissingUntil && !findMessages(root, [reference], { now: clock() })[0]) {
    if (heldMeantBy(workspace, reference)) {
      return await waitFor(workspace, actor, { reference, timeout: deadline - clock() });
    }
    await pause();
  }
  const asked = resolveMessage(workspace, reference, actor);
  requireAnswerable(asked);
  let status: Status = { message: asked, state: "waiting" };
  let seen: string | undefined;
  for (let doubts = 0;; await pause()) {
    // The times are taken before the mail is read, so that no change falls between the two.
    const times = changeTimes(root, status.message, answeredMailbox(workspace, asked, true));
    if (times.join() !== seen) {
      const isSettled = times.every((time) => Math.abs(clock() - time) > SETTLED_AFTER);
      status = statusNow(workspace, asked);
      seen = isSettled ? times.join() : undefined;
    }
    // Whoever archived it may be about to deliver the answer, or to record why there is none.
    const isDoubtful = status.state === "unknown" && seen === undefined && doubts++ < 6;
    if ((!isOpen(status) && !isDoubtful) || clock() >= deadline) return status;
  }
}
