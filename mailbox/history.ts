import { exists } from "../core/files.ts";
import { unreadableAmong } from "./gaps.ts";
import type { ScanOptions } from "./inboxes.ts";
import { type Address, type Folder, isOrder, type Message, pathOf } from "./message.ts";
import { ReadAhead } from "./read_ahead.ts";
import {
  type Entry,
  FIRST_READ_BYTES,
  readFolder,
  type ReadOptions,
  type Skipped,
} from "./read_folder.ts";
import { mayHaveOrders } from "./root.ts";
import { isSharedRoot } from "./sync/sharing.ts";
import { isOneMessage, laterTwin } from "./sync/twins.ts";

/**
 * The folders of mail that is not archived. They are in the order in which messages move, so a
 * message that moves during a reading is still found.
 */
export const PENDING_FOLDERS: Folder[] = ["inbox", "orders", "orders/claimed"];
export const HANDLED_FOLDERS: Folder[] = ["archive", "orders/archive"];

export const ALL_FOLDERS: Folder[] = [...PENDING_FOLDERS, ...HANDLED_FOLDERS];

export interface HistoryQuery extends Pick<ReadOptions, "wanted">, ScanOptions {
  mailboxes: string[];
  folders: Folder[];
  /**
   * How many bytes of each file the read-ahead threads fetch. Raise it if `wanted` looks at the
   * body.
   */
  bytes?: number;
}

/** The messages in some folders, archives included, and what could not be read. */
export interface History {
  messages: Message[];
  /** A sync tool's conflict copies of those messages. */
  copies: Message[];
  /** The wanted messages that are unavailable: behind a broken link, or evicted to iCloud. */
  away: Skipped[];
  /** Folders that could not be listed. */
  unlisted: Skipped[];
}

/**
 * Joins the folders' messages. A name that is in two folders counts once, as a move in progress,
 * unless both files exist and differ.
 */
function eachOnce(root: string, folders: Message[][]): Message[] {
  const earlier = new Map<string, Message>();
  return folders.flatMap((messages, i) =>
    messages.filter((message) => {
      const name = message.sentAs ?? message.file;
      const other = earlier.get(name);
      if (i < folders.length - 1) earlier.set(name, message);
      const path = other && pathOf(root, other);
      if (path === undefined) return true;
      if (laterTwin(root, other!) === "archive" && isSharedRoot(root)) other!.isArchivedToo = true;
      const isAnother = exists(path) && !isOneMessage(path, pathOf(root, message));
      // An order whose claim or return was interrupted counts as claimed.
      if (!isAnother && message.folder === "orders/claimed") other!.folder = message.folder;
      return isAnother;
    })
  );
}

/** Reads the given folders of each mailbox in turn. A message that is being moved counts once. */
function* eachHistory(root: string, query: HistoryQuery): Generator<History> {
  const { mailboxes, folders, onProgress, threads, now, bytes = FIRST_READ_BYTES } = query;
  using ahead = new ReadAhead({ root, mailboxes, folders, bytes });
  for (const [at, mailbox] of mailboxes.entries()) {
    onProgress?.(at, mailboxes.length);
    const present = !folders.some((folder) => isOrder({ folder })) || mayHaveOrders(root, mailbox)
      ? folders
      : folders.filter((folder) => !isOrder({ folder }));
    const fetched = ahead.take(at);
    let files = 0;
    const wanted = (address: Address, entry: Entry): boolean => {
      files++;
      return query.wanted?.(address, entry) ?? true;
    };
    const listings = present.map((folder) =>
      readFolder(root, { mailbox, folder }, { now, wanted, fetched: fetched[folder] })
    );
    if (threads) ahead.passed(at, files);
    yield {
      messages: eachOnce(root, listings.map(({ messages }) => messages)),
      copies: listings.flatMap(({ copies }) => copies),
      away: listings.flatMap(({ away }) => away),
      unlisted: listings.flatMap(({ failure }) => failure ?? []),
    };
  }
}

/** Reads the messages in some folders of some mailboxes, archives included. */
export function readHistory(root: string, query: HistoryQuery): History {
  return joinHistories([...eachHistory(root, query)]);
}

export function joinHistories(parts: History[]): History {
  return {
    messages: parts.flatMap(({ messages }) => messages),
    copies: parts.flatMap(({ copies }) => copies),
    away: parts.flatMap(({ away }) => away),
    unlisted: parts.flatMap(({ unlisted }) => unlisted),
  };
}

/** Everything that a reading had to leave out, including unreadable messages. */
export function gapsOf({ messages, away, unlisted }: History): Skipped[] {
  return [...unlisted, ...away, ...unreadableAmong(messages)];
}
