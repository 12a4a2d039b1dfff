// What a reply is: which message it is about, whom it goes to, and what it does to its thread.
import { usageError } from "../../core/errors.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN, isBroadcast, isForPerson } from "../../mailbox/kinds.ts";
import { isQuestion, type Message } from "../../mailbox/message.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import { livingSuccessor } from "../../mailbox/retirement.ts";
import { readNames } from "../../mailbox/root.ts";
import { certainStatus, type Reading } from "../../questions/from_history.ts";
import { isOpen, type Thread } from "../../questions/thread.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Acting, mailboxName } from "../who/actor.ts";
import { isSender, requireOwner } from "../who/identify.ts";
import { addresseeOf } from "./addressee.ts";
import type { Letter } from "./letter.ts";

/** What a reply is: the message that it replies to, its addressee, and its effect on the thread. */
export type Route =
  & Pick<Letter, "from" | "to" | "onBehalfOf">
  & {
    /**
     * The message that the reply's `in-reply-to` will refer to. It need not be the one whose id the
     * writer gave.
     */
    original: Message;
  }
  & (
    /** The addressee of `original` answers it. */
    | { kind: "answer" }
    /**
     * The asker adds to an open thread. `original` is its request, or a question from the holder
     * that this answers.
     */
    | { kind: "follow-up"; thread: Thread }
    /** The asker writes in a thread that has ended, and must say whether that asks again. */
    | { kind: "after the end"; thread: Thread }
    /** The sender of a message that is no request adds to it. */
    | { kind: "addition" }
  );

export interface RouteOptions {
  /** Make the addressee's mailbox if there is none. */
  create?: boolean;
  replyExpected?: boolean;
}

/** Whom an answer goes to: the sender, or whoever has succeeded it. */
export function answeredMailbox(
  workspace: Workspace,
  original: Message,
  create?: boolean,
  names: MailboxNames = readNames(workspace.root),
): string {
  const { from } = readable(original).header;
  if (from === undefined) {
    const id = messageId(original);
    throw usageError(
      `${id} names no one sender to answer`,
      `send a new message, then "coord done ${id}"`,
    );
  }
  const sender = mailboxName(names, from);
  return addresseeOf(workspace, livingSuccessor(workspace.root, sender) ?? sender, create, names);
}

/** The mailbox that has a message now, or has succeeded the one that had it. */
function holderOf(workspace: Workspace, { mailbox }: Message): string {
  if (mailbox === BROADCAST) return mailbox;
  return addresseeOf(workspace, livingSuccessor(workspace.root, mailbox) ?? mailbox);
}

/**
 * Decides what a mailbox's reply to a message is. It throws if that mailbox has no part in the
 * message.
 */
export function routeOf(
  workspace: Workspace,
  mail: Reading,
  { acting, named: given }: { acting: Acting; named: Message },
  { create, replyExpected }: RouteOptions,
): Route {
  const { threads } = mail;
  const from = acting.mailbox;
  const named = threads.statusOf(given).message;
  const holds = (message: Message): boolean =>
    threads.withOriginals(message).some(({ mailbox }) => mailbox === from);
  const isOwn = (message: Message): boolean =>
    !holds(message) && isSender(workspace, from, message, threads.names);

  const meant = threads.meantBy(named);
  const around = threads.threadsAround(meant?.request ?? named);
  const open = around.find((thread) => isOpen(thread) && isOwn(thread.request));
  if (open) {
    const original = meant && holds(meant.request) ? meant.request : open.request;
    return {
      kind: "follow-up",
      thread: open,
      original,
      from,
      to: holderOf(workspace, open.request),
    };
  }

  const [nearest] = around;
  if (nearest && isOwn(nearest.request)) {
    // This throws if the thread's state is unknown only because a file could not be read.
    certainStatus(mail, nearest.request);
    const original = meant?.request ?? threads.latest(named);
    const to = holderOf(workspace, nearest.request);
    return { kind: "after the end", thread: nearest, original, from, to };
  }

  // A reply to one's own answer corrects it, unless the reply is a question.
  const corrected = !replyExpected && around.find(({ answers }) => answers.includes(named));
  const original = meant?.request ?? (corrected && isOwn(named) ? corrected.request : named);
  if (isOwn(original)) {
    const latest = threads.latest(original);
    return { kind: "addition", original: latest, from, to: holderOf(workspace, latest) };
  }
  const mayAnswer = holds(original) && (from === HUMAN || !isForPerson(original));
  if (!mayAnswer && !isBroadcast(original)) requireOwner(workspace, acting, original);
  return {
    kind: "answer",
    original,
    from,
    to: answeredMailbox(workspace, original, create, threads.names),
    onBehalfOf: isQuestion(original) && original.mailbox !== from ? original.mailbox : undefined,
  };
}

/** Whether the writer is the addressee of `original`, so that the reply answers it. */
export function answersOriginal(route: Route): boolean {
  return route.kind === "answer" ||
    (route.kind === "follow-up" && route.original !== route.thread.request);
}
