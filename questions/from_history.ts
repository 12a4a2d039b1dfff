import { forwardedId, readForwards } from "../mailbox/forwards.ts";
import { GapError } from "../mailbox/gaps.ts";
import {
  ALL_FOLDERS,
  gapsOf,
  type History,
  PENDING_FOLDERS,
  readHistory,
} from "../mailbox/history.ts";
import { messageId } from "../mailbox/id.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import { everyMailbox } from "../mailbox/kinds.ts";
import { type Folder, isOrder, isPending, type Message } from "../mailbox/message.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import { isSharedRoot } from "../mailbox/sync/sharing.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Circumstances } from "./events.ts";
import { readFromPending } from "./from_inboxes.ts";
import { gather, notOlderThan } from "./gather.ts";
import { readRecorded } from "./recorded.ts";
import type { MailStatus } from "./status.ts";
import { Threads } from "./threads.ts";

// The deep reading, which includes the archives: of all mail, or only around some messages.

const INBOXES: Folder[] = ["inbox"];

/** Mail that was read, and what could not be. */
export interface Reading {
  threads: Threads;
  gaps: Skipped[];
}

/**
 * The time, the log and the snoozes of a workspace. A state folder that cannot be read does not
 * stop the mail.
 */
export function circumstancesOf(workspace: Workspace): Circumstances {
  const recorded = readRecorded(workspace);
  if (recorded.snoozeFailure) workspace.warn(recorded.snoozeFailure);
  return { now: workspace.clock(), ...recorded };
}

/** Reads the front matter of all mail, handled or not. */
export function readAllMail(root: string, options: ScanOptions & Circumstances): Reading {
  const names = readNames(root);
  const history = readHistory(root, {
    ...options,
    mailboxes: everyMailbox(names.all),
    folders: ALL_FOLDERS,
  });
  return {
    threads: new Threads(history.messages, names, options),
    gaps: [...gapsOf(history), ...options.logGaps ?? []],
  };
}

/**
 * Reads the threads of some messages. With `PENDING_FOLDERS`, it is the quick reading of
 * `from_inboxes.ts`.
 */
export function readAround(
  root: string,
  seeds: Message[],
  circumstances: Circumstances,
  folders: Folder[] = ALL_FOLDERS,
): Reading {
  const { now } = circumstances;
  const names = readNames(root);
  if (seeds.length === 0) return { threads: new Threads([], names, circumstances), gaps: [] };
  // The forwarded copy of a pending message is pending too, so no archive is searched, unless a
  // sync is behind.
  const forwards = new Map<
    Folder[],
    History & { byOriginal: Map<string | undefined, Message[]> }
  >();
  const isSynced = isSharedRoot(root);
  const copiesOf = (one: Message): Message[] => {
    const where = isSynced || !isPending(one) ? folders : isOrder(one) ? PENDING_FOLDERS : INBOXES;
    if (!forwards.has(where)) {
      const found = readForwards(root, names, where, now);
      forwards.set(where, { ...found, byOriginal: Map.groupBy(found.messages, forwardedId) });
    }
    return forwards.get(where)!.byOriginal.get(messageId(one)) ?? [];
  };

  const history = gather(root, seeds, {
    now,
    names,
    folders,
    // If a message is a reply, the whole archive is read, since its parent can be of any age.
    wanted: seeds.some(({ header }) => header.inReplyTo) ? undefined : notOlderThan(seeds, now),
    forwardedTo: (one) => copiesOf(one).map(({ mailbox }) => mailbox),
  });
  const threads = folders === PENDING_FOLDERS
    ? readFromPending(root, history.messages, names, circumstances).threads
    : new Threads(history.messages, names, circumstances);
  return {
    threads,
    gaps: [...[history, ...forwards.values()].flatMap(gapsOf), ...circumstances.logGaps ?? []],
  };
}

/** The threads around some messages as they are now, for a view. */
export function threadsOf(workspace: Workspace, messages: Message[]): Threads {
  return readAround(workspace.root, messages, circumstancesOf(workspace)).threads;
}

/** The statuses of some messages, for a view. */
export function statusesOf(workspace: Workspace, messages: Message[]): MailStatus[] {
  if (messages.length === 0) return [];
  return messages.map(threadsOf(workspace, messages).statusOf);
}

/**
 * A status to act on. It throws if the state is unknown, and a file that could not be read may hide
 * it.
 */
export function certainStatus({ threads, gaps: [gap] }: Reading, message: Message): MailStatus {
  const status = threads.statusOf(message);
  if (status.state !== "unknown" || gap === undefined) return status;
  throw new GapError({
    ...gap,
    path: `cannot tell what became of ${messageId(message)} without ${gap.path}`,
  });
}
