// The mail that "done" and "tidy" would archive.
import { usageError } from "../../core/errors.ts";
import { atLeast } from "../../core/measured.ts";
import { isoTime } from "../../core/time.ts";
import { ALL_FOLDERS, PENDING_FOLDERS } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Mailbox, readMailbox, unreadableIn } from "../../mailbox/inboxes.ts";
import { isBroadcast } from "../../mailbox/kinds.ts";
import {
  inOrderSent,
  isAutomatic,
  isOrder,
  isPending,
  isRequest,
  kindOf,
  type Message,
  relativePath,
} from "../../mailbox/message.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import { isAttended, readPending } from "../../mailbox/scan.ts";
import { circumstancesOf, readAround, statusesOf } from "../../questions/from_history.ts";
import type { MailStatus } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { readLog } from "../../workspace/state/read_log.ts";
import {
  type ProgressOptions,
  requireRoot,
  scanOptionsOf,
  type Workspace,
} from "../../workspace/workspace.ts";
import { pendingIn } from "../read/inbox.ts";
import type { Actor } from "../who/actor.ts";
import { type Unseen, unseenIn } from "../who/follow_ups.ts";
import { agentsRepository, belongsTo, identify } from "../who/identify.ts";
import { requireOwnerOfAll, resolveMessages } from "../who/resolve.ts";

// The events of the log that keep a thread alive without a new message.
const ACTIVITY = /^(forwarded|reopened|snoozed|unsnoozed|held)$/;

/** Which pending mail to archive. */
export type Closing =
  | { references: string[] }
  | { all: true }
  | { olderThan: number; everywhere?: boolean }
  /**
   * `tidy` takes only notices and acknowledgements, and only from mailboxes that have a checkout.
   */
  | { olderThan: number; tidy: true };

/** The messages that "done" or "tidy" would archive. */
export interface Candidates {
  messages: Message[];
  /** Named messages that are in the archive already. */
  archivedAlready: MailStatus[];
  /** Messages that would qualify but for an age that is unknown, or that cannot be read. */
  unmeasurable: number;
  /**
   * How many old messages are kept because they are snoozed, approved, have a deadline, are unread
   * answers, or belong to an active thread.
   */
  spared: number;
  /**
   * The threads to be closed whose last follow-up's id was not given, so that the caller may not
   * have read it.
   */
  unseen: Unseen[];
  /** The messages that were named. */
  named: Message[];
  /** The mail around them, as it was when they were chosen. */
  threads: Threads;
  /** The inboxes and files that could not be read. */
  gaps: Skipped[];
}

/** The messages that a `Closing` selects, before their threads are looked at. */
type Chosen = Pick<Candidates, "messages" | "named" | "archivedAlready" | "unmeasurable" | "gaps">;

const NOTHING_CHOSEN: Chosen = {
  messages: [],
  named: [],
  archivedAlready: [],
  unmeasurable: 0,
  gaps: [],
};

/**
 * Finds the message for each id that was given. It throws on any wrong reference, before anything
 * has moved.
 */
function named(workspace: Workspace, actor: Actor, references: string[]): Chosen {
  const found = resolveMessages(workspace, references, actor);
  for (const message of found) {
    const id = messageId(message);
    if (isBroadcast(message)) {
      throw usageError(
        `${id} is a broadcast, which others still need`,
        `"coord inbox --deliver" marks it seen`,
      );
    }
    if (isOrder(message) && message.copyOf) {
      throw usageError(`${id} is a conflict copy of an order`, `use "coord order done ${id}"`);
    }
  }
  requireOwnerOfAll(workspace, actor, found);
  const archived = found.filter((one) => !isPending(one));
  return {
    ...NOTHING_CHOSEN,
    named: found,
    messages: found.filter(isPending),
    archivedAlready: statusesOf(workspace, archived),
  };
}

function isTidiable(message: Message, mailbox: Mailbox): boolean {
  return isAttended(mailbox) && ["notice", "acknowledgement"].includes(kindOf(message));
}

/**
 * The messages over a certain age, oldest first. One whose age is unknown is counted, and left
 * alone.
 */
function aged(mailboxes: Mailbox[], olderThan: number, tidy: boolean): Chosen {
  const qualified = mailboxes.flatMap((mailbox) =>
    mailbox.messages.concat(mailbox.copies ?? []).filter((message) =>
      !tidy || message.unreadable || isTidiable(message, mailbox)
    )
  );
  const measured = qualified.filter(({ age, unreadable }) => age.known && !unreadable);
  return {
    ...NOTHING_CHOSEN,
    messages: measured.filter(({ age }) => atLeast(age, olderThan)).sort(inOrderSent),
    unmeasurable: qualified.length - measured.length,
    gaps: mailboxes.flatMap(unreadableIn),
  };
}

/**
 * Returns a test for whether a message may be archived for its age. The age counts from the
 * thread's last activity, and a request that is snoozed, approved or has a deadline is kept, as is
 * an unread answer.
 */
function isIdleIn(
  workspace: Workspace,
  threads: Threads,
  olderThan: number,
): (message: Message) => boolean {
  const since = isoTime(threads.now - olderThan);
  const touched = readLog(workspace).entries
    .filter(({ at, event }) => at > since && ACTIVITY.test(event))
    .flatMap(({ message }) => threads.find(message) ?? []);
  const recent = threads.messages.filter((one) =>
    one.age.known && !atLeast(one.age, olderThan) && !isAutomatic(one)
  );
  const active = new Set(threads.linkedTo([...touched, ...recent]));
  return (given) => {
    const { message, state, thread, role } = threads.statusOf(given);
    return !active.has(message) && state !== "snoozed" && state !== "approved" &&
      thread?.due === undefined && !/answer|interim/.test(role);
  };
}

function chosenBy(
  workspace: Workspace,
  actor: Actor,
  { closing, onProgress }: ProgressOptions & { closing: Closing },
): Chosen {
  if ("references" in closing) return named(workspace, actor, closing.references);
  const own = (): string => identify(workspace, actor, { changesMail: true }).mailbox;
  if ("all" in closing) {
    const { messages, copies, away } = pendingIn(workspace, own());
    return { ...NOTHING_CHOSEN, messages: [...messages, ...copies], gaps: away };
  }
  const { root } = workspace;
  const walk = scanOptionsOf(workspace, { onProgress });
  requireRoot(workspace);
  const mailboxes = "tidy" in closing || closing.everywhere
    ? readPending(root, walk).mailboxes
    : [readMailbox(root, own(), walk)];
  const here = agentsRepository(workspace, actor.folder);
  const allowed = here
    ? mailboxes.filter(({ name }) => belongsTo(workspace, here, name))
    : mailboxes;
  return aged(allowed, closing.olderThan, "tidy" in closing);
}

export function candidatesOf(
  workspace: Workspace,
  actor: Actor,
  request: ProgressOptions & { closing: Closing },
): Candidates {
  const { closing } = request;
  const chosen = chosenBy(workspace, actor, request);
  const olderThan = "olderThan" in closing && !("tidy" in closing) ? closing.olderThan : undefined;
  const ended = chosen.archivedAlready.map(({ message }) => message);
  const seeds = "tidy" in closing ? [] : [...chosen.messages, ...ended];
  const circumstances = circumstancesOf({ ...workspace, warn() {} });
  const { threads } = readAround(
    workspace.root,
    seeds,
    circumstances,
    olderThan === undefined ? PENDING_FOLDERS : ALL_FOLDERS,
  );

  // Choosing a follow-up means choosing its request, since they are archived together. An order is
  // closed only if ids were given, and never by `all` or by age.
  const meant = (message: Message): Message[] => {
    const request = threads.isFollowUp(message) && threads.meantBy(message)?.request;
    if (!request || message.copyOf || request.mailbox !== message.mailbox) return [message];
    return !isOrder(request) || "references" in closing ? [request] : [];
  };
  const all = [
    ...new Map(chosen.messages.flatMap(meant).map((one) => [relativePath(one), one])).values(),
  ];
  const messages = olderThan === undefined
    ? all
    : all.filter(isIdleIn(workspace, threads, olderThan));
  const toEnd = [...messages, ...ended].filter(isRequest).map(threads.threadOf);
  const unseen = olderThan === undefined ? unseenIn(threads, toEnd, chosen.named) : [];
  return { ...chosen, messages, spared: all.length - messages.length, unseen, threads };
}
