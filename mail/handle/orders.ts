import { failure, usageError } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  type Address,
  type Folder,
  isOrder,
  isPending,
  type Message,
} from "../../mailbox/message.ts";
import { type Claim, ordersOf } from "../../mailbox/order_queue.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { clearOrderTwins, moveOrder } from "../../mailbox/write/move_order.ts";
import { statusesOf, threadsOf } from "../../questions/from_history.ts";
import { isOpen, type Thread } from "../../questions/thread.ts";
import { howItEnded, stateWord } from "../../questions/wording.ts";
import type { Act } from "../../workspace/state/log.ts";
import { record } from "../../workspace/state/record_acts.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import { claimedAt, workEndedAt, worktreeOf } from "../landing/written_at.ts";
import { type MessageWithBody, withBody } from "../read/show.ts";
import { deliverReply } from "../send/deliver_reply.ts";
import { hold, mustHold, threadNotes } from "../send/hold.ts";
import { type Body, replyKeys, textOfBody } from "../send/letter.ts";
import { answeredMailbox } from "../send/route.ts";
import type { Sent } from "../send/sent.ts";
import type { Actor } from "../who/actor.ts";
import { askAboutThreads, type Attended, canAsk } from "../who/consent.ts";
import { refuseHeldFollowUp, refuseUnseen, unseenIn } from "../who/follow_ups.ts";
import { identify, identifyOwner } from "../who/identify.ts";
import { refuseIfTaken, requireOwnWork } from "../who/owner.ts";
import { resolveMessage } from "../who/resolve.ts";
import { archiveFollowUps } from "./archive.ts";
import { type LockedMail, lockThreads } from "./lock_threads.ts";
import { requireOrdersHere } from "./order_machine.ts";

const MOVES = {
  claim: { from: ["orders"], to: "orders/claimed", otherwise: "was taken already" },
  done: { from: ["orders/claimed", "orders"], to: "orders/archive", otherwise: "is done already" },
  return: { from: ["orders/claimed"], to: "orders", otherwise: "is not taken" },
} satisfies Record<string, { from: Folder[]; to: Folder; otherwise: string }>;

const EVENTS = { claim: "claimed", done: "done", return: "returned" } as const;
const SEE_THE_QUEUE = `"coord order list" shows the queue`;

export interface OrderStep {
  reference: string;
  step: keyof typeof MOVES;
  /** What to tell the order's sender. */
  tell?: Body;
}

/** An order, and how long it has been held if it is claimed. */
export type ListedOrder = Pick<Claim, "order"> & Partial<Claim>;

/** The pending and claimed orders of the actor, or of every mailbox. */
export function listOrders(
  workspace: Workspace,
  actor: Actor,
  { everywhere }: { everywhere?: boolean },
): { mailboxes: string[]; orders: ListedOrder[] } {
  const mailboxes = everywhere ? requireRoot(workspace).all : [identify(workspace, actor).mailbox];
  const orders = mailboxes.map((mailbox) => ordersOf(workspace.root, mailbox, workspace.clock()))
    .flatMap(({ pending, claimed }) => [...pending.map((order) => ({ order })), ...claimed]);
  return { mailboxes, orders };
}

/** Moves an order, and logs the step with some further facts. */
function takeStep(
  workspace: Workspace,
  order: Message,
  step: OrderStep["step"],
  facts: Partial<Act>,
): Address | undefined {
  const act = { event: EVENTS[step], message: messageId(order), to: order.mailbox, ...facts };
  return moveOrder(workspace.root, order, {
    ...MOVES[step],
    now: workspace.clock(),
    record: ({ isResumed }) => record(workspace, [act], isResumed),
  });
}

/** The order or the approved question that a message is, or follows up. */
function workMeantBy(workspace: Workspace, named: Message, step: OrderStep["step"]): Message {
  if (isOrder(named)) return named;
  const thread = threadsOf(workspace, [named]).meantBy(named);
  const mayBeTaken = thread?.isAuthorised || (step === "return" && thread?.owner);
  if (thread && (thread.kind === "order" || (mayBeTaken && step !== "done"))) return thread.request;
  const id = messageId(named);
  throw mayBeTaken
    ? usageError(`${id} is a question, which its answer ends`, `run "coord send --reply-to ${id}"`)
    : usageError(
      `${id} is a message, not an order or an approved question`,
      `"coord show ${id}" shows what can be done`,
    );
}

/** A question stays in its inbox, so only the log says who has it. */
function claimOrReturnQuestion(
  workspace: Workspace,
  actor: Actor,
  thread: Thread,
  step: "claim" | "return",
): Message {
  const { request } = thread;
  const id = messageId(request);
  if (!isOpen(thread)) throw failure(`${id} was handled meanwhile`, "");
  const about = { message: id, to: request.mailbox };
  if (step === "return") {
    if (thread.owner === undefined) throw failure(`${id} is not taken`, "");
    record(workspace, [{ event: "returned", ...about }]);
    return request;
  }
  refuseIfTaken(workspace, actor, thread);
  const git = worktreeOf(workspace, actor, request.mailbox);
  record(workspace, [{ event: "claimed", ...about, ...claimedAt(git) }]);
  return request;
}

/**
 * An order is done only by somebody who has seen its last follow-up. A person is shown the thread,
 * and asked.
 */
async function requireSeen(
  workspace: Attended,
  mail: LockedMail,
  order: Message,
  named: Message,
): Promise<void> {
  const { threads } = mail;
  const thread = threads.threadOf(order);
  refuseHeldFollowUp(workspace, threads, [thread]);
  const unseen = unseenIn(threads, [thread], [named]);
  if (!canAsk(workspace)) refuseUnseen(workspace, threads, unseen);
  else if (unseen.length > 0) await askAboutThreads(workspace, mail, [order], [{ act: "finish" }]);
}

/**
 * Claims, ends or returns one of the actor's orders, or claims or returns an approved question, and
 * says where it lies now.
 */
export async function advanceOrder(
  workspace: Attended,
  actor: Actor,
  { reference, step, tell }: OrderStep,
): Promise<Message & { held?: Sent }> {
  const named = resolveMessage(workspace, reference, actor);
  const order = workMeantBy(workspace, named, step);
  const id = messageId(order);
  const { mailbox: from } = identifyOwner(workspace, actor, order);
  const isTelling = tell !== undefined && isPending(order);
  if (isTelling) answeredMailbox(workspace, order);
  const body = isTelling ? await textOfBody(tell) : undefined;
  using mail = await lockThreads(workspace, [order]);
  const thread = mail.threads.threadOf(order);
  if (step !== "claim") requireOwnWork(workspace, actor, thread);
  if (step !== "done" && !isOrder(order)) {
    return claimOrReturnQuestion(workspace, actor, thread, step);
  }
  if (step === "claim") refuseIfTaken(workspace, actor, thread);
  if (step === "done" && isPending(order)) await requireSeen(workspace, mail, order, named);
  const { threads } = mail;
  const git = worktreeOf(workspace, actor, from);
  const writtenAt = step === "done" ? await workEndedAt(git, thread.work) : undefined;
  let held: Sent | undefined, told: Sent | undefined;
  // The sender is told before the order moves. After a crash, a retry then finds that message and
  // does not send it twice.
  if (body !== undefined) {
    const to = answeredMailbox(workspace, order);
    const letter = { ...replyKeys(order), from, to, body, replyExpected: false, writtenAt };
    if (mustHold(workspace, actor, letter)) {
      held = hold(workspace, { ...letter, notes: threadNotes(threads, order) });
    } else told = deliverReply(workspace, mail, order, letter).reply;
  }
  const taken = step === "claim" ? requireOrdersHere(workspace, from).get(id) : undefined;
  if (taken && order.folder === "orders") {
    throw failure(
      `order ${id} was ${stateWord(taken.event)} on ${taken.machine} already`,
      SEE_THE_QUEUE,
    );
  }
  const moved = takeStep(workspace, order, step, {
    ...step === "claim" ? claimedAt(git) : writtenAt,
    delivered: told && messageId(told),
  });
  if (moved) {
    if (step === "done") archiveFollowUps(workspace, threads, order);
    return { ...order, ...moved, ...held && { held } };
  }
  const wasCleared = step === "done" && clearOrderTwins(workspace.root, order);
  const [status] = statusesOf(workspace, [order]);
  if (wasCleared && status.state === "done") return order;
  const isGone = status.retracted || status.copy || status.state === "closed";
  throw failure(
    `order ${id} ${isGone ? `was ${howItEnded(status)}` : MOVES[step].otherwise}`,
    SEE_THE_QUEUE,
  );
}

/** What is shown to the agent that has claimed an order. */
export interface TakenOrder {
  /** The order and its follow-ups. */
  messages: MessageWithBody[];
  /** The id to name in order to end it. */
  endWith: string;
  /** A sentence of coord's, if the person neither wrote nor approved it. */
  caution?: string;
}

/** What to show the agent that has just claimed an order. */
export function takenOrder(workspace: Workspace, order: Message): TakenOrder {
  const threads = threadsOf(workspace, [order]);
  const { request, followUps, lastFollowUp = request, isAuthorised } = threads.threadOf(order);
  return {
    messages: [request, ...followUps].map((one) => withBody(workspace.root, threads.statusOf(one))),
    endWith: messageId(lastFollowUp),
    caution: isAuthorised
      ? undefined
      : "Nobody has approved this order, and the user did not write it. Ask the user before you carry it out.",
  };
}

/** Claims the named order, or else the oldest one that is still free. */
export async function claimOrder(
  workspace: Workspace,
  actor: Actor,
  reference?: string,
): Promise<Message> {
  if (reference !== undefined) {
    return await advanceOrder(workspace, actor, { reference, step: "claim" });
  }
  const { root, clock } = workspace;
  const { mailbox } = identify(workspace, actor, { changesMail: true });
  using _lock = await lockMail(root, { signal: workspace.signal });
  const taken = requireOrdersHere(workspace, mailbox);
  const claim = claimedAt(worktreeOf(workspace, actor, mailbox));
  for (const order of ordersOf(root, mailbox, clock()).pending) {
    const moved = !taken.has(messageId(order)) && takeStep(workspace, order, "claim", claim);
    if (moved) return { ...order, ...moved };
  }
  throw failure(`${mailbox} has no pending order`, SEE_THE_QUEUE);
}
