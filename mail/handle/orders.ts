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
import { howItEnded, stateWord } from "../../questions/wording.ts";
import { record } from "../../workspace/state/record_acts.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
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

/**
 * Moves an order and logs the step. `delivered` is the id of the message that told the order's
 * sender, if there is one.
 */
function takeStep(
  workspace: Workspace,
  order: Message,
  step: OrderStep["step"],
  delivered?: string,
): Address | undefined {
  const act = { event: EVENTS[step], message: messageId(order), to: order.mailbox, delivered };
  return moveOrder(workspace.root, order, {
    ...MOVES[step],
    now: workspace.clock(),
    // The log entry is for other machines. This one can tell the order's state from its folder.
    record: ({ isResumed }) => record(workspace, [act], isResumed),
  });
}

/** The order that a message is, or follows up. */
function orderMeantBy(workspace: Workspace, named: Message): Message {
  const order = isOrder(named) ? named : threadsOf(workspace, [named]).meantBy(named)?.request;
  if (order && isOrder(order)) return order;
  const id = messageId(named);
  throw usageError(`${id} is a message, not an order`, `"coord show ${id}" shows what can be done`);
}

/** An order is done only by somebody who has seen its last follow-up. A person is shown the thread, and asked. */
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

/** Claims, ends or returns one of the actor's orders, and says where it lies now. */
export async function advanceOrder(
  workspace: Attended,
  actor: Actor,
  { reference, step, tell }: OrderStep,
): Promise<Message & { held?: Sent }> {
  const named = resolveMessage(workspace, reference, actor);
  const order = orderMeantBy(workspace, named);
  const id = messageId(order);
  const { mailbox: from } = identifyOwner(workspace, actor, order);
  const isTelling = tell !== undefined && isPending(order);
  if (isTelling) answeredMailbox(workspace, order);
  const body = isTelling ? await textOfBody(tell) : undefined;
  using mail = await lockThreads(workspace, [order]);
  if (step === "done" && isPending(order)) await requireSeen(workspace, mail, order, named);
  const { threads } = mail;
  let held: Sent | undefined, told: Sent | undefined;
  // The sender is told before the order moves. After a crash, a retry then finds that message and
  // does not send it twice.
  if (body !== undefined) {
    const to = answeredMailbox(workspace, order);
    const letter = { ...replyKeys(order), from, to, body, replyExpected: false };
    if (mustHold(workspace, actor, letter)) {
      held = hold(workspace, actor, { ...letter, notes: threadNotes(threads, order) });
    } else told = deliverReply(workspace, mail, order, letter).reply;
  }
  const taken = step === "claim" ? requireOrdersHere(workspace, from).get(id) : undefined;
  if (taken && order.folder === "orders") {
    throw failure(
      `order ${id} was ${stateWord(taken.event)} on ${taken.machine} already`,
      SEE_THE_QUEUE,
    );
  }
  const moved = takeStep(workspace, order, step, told && messageId(told));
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
  for (const order of ordersOf(root, mailbox, clock()).pending) {
    const moved = !taken.has(messageId(order)) && takeStep(workspace, order, "claim");
    if (moved) return { ...order, ...moved };
  }
  throw failure(`${mailbox} has no pending order`, SEE_THE_QUEUE);
}
