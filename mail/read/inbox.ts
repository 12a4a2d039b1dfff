import { asCoordError } from "../../core/errors.ts";
import { orNull } from "../../core/measured.ts";
import { shortened } from "../../core/words.ts";
import { GapError, skippedCopy } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN } from "../../mailbox/kinds.ts";
import { isRequest, type Message, readBody } from "../../mailbox/message.ts";
import { type Orders, readOrders } from "../../mailbox/order_queue.ts";
import { type Listing, readFolder } from "../../mailbox/read_folder.ts";
import { readNames } from "../../mailbox/root.ts";
import { unseenAmong } from "../../mailbox/seen.ts";
import { circumstancesOf, readAround } from "../../questions/from_history.ts";
import { skippedAsEnded } from "../../questions/from_inboxes.ts";
import { isUnfinished, type MailStatus } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { inReadingOrder } from "../../questions/urgency.ts";
import { warnOfGaps, type Workspace } from "../../workspace/workspace.ts";
import type { Acting, Actor } from "../who/actor.ts";
import { identify } from "../who/identify.ts";

export interface Inbox extends Pick<Threads, "statusOf"> {
  acting: Acting;
  threads: Threads;
  /** In reading order. */
  messages: Message[];
  /** The broadcasts that this mailbox has not seen; undefined if they cannot be read. */
  broadcasts?: Message[];
  /** The mailbox's orders; undefined if they cannot be read. */
  orders?: Orders;
  /** False when some of the mail could not be read. */
  complete: boolean;
}

/**
 * One inbox's messages. It throws if the inbox cannot be listed, since "empty" would be a false
 * answer.
 */
export function pendingIn({ root, clock }: Workspace, mailbox: string): Listing {
  const inbox = readFolder(root, { mailbox, folder: "inbox" }, { now: clock() });
  if (inbox.failure) throw new GapError(inbox.failure);
  return inbox;
}

/** The broadcasts of others that a mailbox has not been shown. */
export function unseenBroadcasts(workspace: Workspace, mailbox: string): Listing {
  const { root } = workspace;
  const { messages, away } = pendingIn(workspace, BROADCAST);
  return {
    messages: mailbox === HUMAN
      ? []
      : unseenAmong(messages, { root, names: readNames(root), mailbox }),
    copies: [],
    away,
  };
}

const LONGEST_REMINDER = 600;

/** The start of the request that an answer is for, and of its last follow-up. */
function reminderFor(root: string, threads: Threads, answer: Message): MailStatus["asked"] {
  const asked = threads.isAnswer(answer) && threads.find(answer.header.inReplyTo);
  if (!asked) return undefined;
  const textOf = (one: Message): string =>
    shortened(
      `${one.header.subject ?? ""}\n${orNull(readBody(root, one))?.text ?? ""}`.trim(),
      LONGEST_REMINDER,
    );
  const last = isRequest(asked) ? threads.threadOf(asked).followUps.slice(-1) : [];
  return { id: messageId(asked), text: [asked, ...last].map(textOf).join("\n\n") };
}

/** The actor's mail. It changes nothing. */
export function readInbox(workspace: Workspace, actor: Actor): Inbox {
  const acting = identify(workspace, actor);
  const { messages, copies, away } = pendingIn(workspace, acting.mailbox);
  let broadcasts: Listing | undefined;
  try {
    broadcasts = unseenBroadcasts(workspace, acting.mailbox);
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    workspace.warn({ problem: `broadcasts are left out: ${problem}`, remedy });
  }
  const circumstances = circumstancesOf(workspace);
  const gaps = [...away, ...broadcasts?.away ?? [], ...circumstances.logGaps ?? []];
  // An archive that cannot be read hides no pending mail, so it is no gap here.
  const { threads } = readAround(workspace.root, messages, circumstances);
  const { open = [], ended = [] } = Object.groupBy(
    messages.map(threads.statusOf),
    (status) => isUnfinished(status) ? "ended" : "open",
  );
  warnOfGaps(workspace, [...gaps, ...copies.map(skippedCopy), ...ended.map(skippedAsEnded)]);
  return {
    acting,
    messages: inReadingOrder(open.map(({ message }) => message), threads),
    statusOf: (one) => ({
      ...threads.statusOf(one),
      asked: reminderFor(workspace.root, threads, one),
    }),
    broadcasts: broadcasts?.messages,
    threads,
    orders: orNull(readOrders(workspace.root, acting.mailbox, workspace.clock())) ?? undefined,
    complete: broadcasts !== undefined && gaps.length === 0 &&
      ![...messages, ...broadcasts.messages].some(({ unreadable }) => unreadable),
  };
}
