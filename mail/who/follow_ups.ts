// Nobody answers, approves or closes a request without having seen its last follow-up.
import { CoordError, failure } from "../../core/errors.ts";
import { someOf } from "../../core/words.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import { type HeldMessage, readStillHeld } from "../../mailbox/outbox.ts";
import { answerMailboxes } from "../../questions/gather.ts";
import { isOpen, type Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type MessageWithBody, withBody } from "../read/show.ts";
import { isSender } from "./identify.ts";

/**
 * The messages in a thread that wait in an outbox. They are not mail yet, so the record lacks them.
 */
export function heldIn({ root }: Workspace, threads: Threads, messages: Message[]): HeldMessage[] {
  const ids = new Set<string | undefined>(messages.map(messageId));
  const senders = new Set(messages.map(({ header }) => threads.names.find(header.from)));
  const writers = [
    ...messages.map(({ mailbox }) => mailbox),
    ...[...senders].flatMap((sender) => answerMailboxes(root, sender)),
  ];
  return [...new Set(writers)].flatMap((mailbox) => readStillHeld(root, mailbox, threads.now))
    .filter(({ header }) => ids.has(header.inReplyTo));
}

/** A follow-up that waits for the person's release is one that nobody has seen. */
export function refuseHeldFollowUp(workspace: Workspace, threads: Threads, toEnd: Thread[]): void {
  const open = toEnd.filter(isOpen);
  for (const held of heldIn(workspace, threads, open.flatMap(({ messages }) => messages))) {
    const { from, header, id } = held;
    const thread = open.find(({ request, messages }) =>
      messages.some((one) => messageId(one) === header.inReplyTo) &&
      isSender(workspace, from, request, threads.names) &&
      (from !== request.mailbox || header.followUp === "yes")
    );
    if (thread === undefined) continue;
    throw failure(
      `nothing was done, since ${from} has followed ${
        messageId(thread.request)
      } up, and that is held`,
      `a person must first release or reject it, as with "coord drafts release ${id}"`,
    );
  }
}

/** A thread, with the follow-ups that are newer than the message whose id the caller gave. */
export interface Unseen {
  thread: Thread;
  followUps: Message[];
}

/** The threads whose last follow-up is not among the messages whose ids the caller gave. */
export function unseenIn(threads: Threads, toEnd: Thread[], named: Message[]): Unseen[] {
  const ids = byId(named);
  const isNamed = (message: Message): boolean =>
    threads.withOriginals(message).some((one) => ids.has(messageId(one)));
  return toEnd.filter(({ lastFollowUp }) => lastFollowUp && !isNamed(lastFollowUp)).map((
    thread,
  ) => ({
    thread,
    followUps: thread.followUps.slice(thread.followUps.findLastIndex(isNamed) + 1),
  }));
}

/**
 * The error for an action that did not give the id of the last follow-up. The caller prints `news`,
 * so that the agent sees what it missed.
 */
export class UnseenFollowUps extends CoordError {
  constructor(readonly news: MessageWithBody[], unseen: Thread[]) {
    const requests = someOf(unseen.map(({ request }) => messageId(request)), 8);
    const toName = someOf(
      unseen.flatMap(({ lastFollowUp }) => lastFollowUp ?? []).map(messageId),
      8,
    );
    super({
      kind: "failed",
      problem: `nothing was done, since ${requests} ${
        unseen.length > 1 ? "have" : "has"
      } been followed up`,
      remedy: `read what is new, and then name ${toName} instead`,
    });
  }
}

/** Throws if the caller has not shown that it has seen a thread's last follow-up. */
export function refuseUnseen({ root }: Workspace, threads: Threads, unseen: Unseen[]): void {
  if (unseen.length === 0) return;
  throw new UnseenFollowUps(
    unseen.flatMap(({ followUps }) => followUps).map((one) =>
      withBody(root, threads.statusOf(one))
    ),
    unseen.map(({ thread }) => thread),
  );
}
