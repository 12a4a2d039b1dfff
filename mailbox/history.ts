import { exists, isSameFile, listIfPresent } from "../core/files.ts";
import type { ScanOptions } from "./inboxes.ts";
import { type Folder, type Message, pathOf, relativePath } from "./message.ts";
import { readFolder, type ReadOptions, type Skipped } from "./read_folder.ts";

/** In the order in which messages move, so that one which moves during a walk is still met. */
export const PENDING_FOLDERS: Folder[] = ["inbox", "orders", "orders/claimed"];
export const HANDLED_FOLDERS: Folder[] = ["archive", "orders/archive"];

export const ALL_FOLDERS: Folder[] = [...PENDING_FOLDERS, ...HANDLED_FOLDERS];

export interface HistoryQuery extends ReadOptions, Pick<ScanOptions, "onProgress"> {
  mailboxes: string[];
  folders: Folder[];
}

export interface History {
  messages: Message[];
  /** A sync tool's conflict copies of them. */
  copies: Message[];
  /** Wanted messages that are behind a dead link, or evicted. */
  away: Skipped[];
  /** Folders that could not be listed. */
  unlisted: Skipped[];
}

/** Most mailboxes have never had an order, and one listing tells that faster than three failures. */
function foldersPresent(mailbox: string, folders: Folder[]): Folder[] {
  try {
    const hasOrders = listIfPresent(mailbox).some(({ name }) => name.toLowerCase() === "orders");
    return hasOrders ? folders : folders.filter((folder) => !folder.startsWith("orders"));
  } catch {
    return folders;
  }
}

/** Whether two of one name are namesakes, rather than one message that is being moved. */
function areTwo(root: string, ...both: [Message, Message]): boolean {
  const [first, second] = both.map((message) => pathOf(root, message));
  return exists(first) && !isSameFile(first, second);
}

/** The one walk of inboxes, archives and orders. A message that is being moved counts once. */
export function readHistory(root: string, query: HistoryQuery): History {
  const { mailboxes, folders, onProgress } = query;
  const history: History = { messages: [], copies: [], away: [], unlisted: [] };
  for (const [done, mailbox] of mailboxes.entries()) {
    onProgress?.(done, mailboxes.length);
    const earlier = new Map<string, Message>();
    const present = foldersPresent(`${root}/${mailbox}`, folders);
    for (const folder of present) {
      const { messages, copies, away, failure } = readFolder(root, { mailbox, folder }, query);
      for (const message of messages) {
        const name = message.sentAs ?? message.file;
        const other = earlier.get(name);
        if (!other || areTwo(root, other, message)) history.messages.push(message);
        if (folder !== present.at(-1)) earlier.set(name, message);
      }
      history.copies.push(...copies);
      history.away.push(...away);
      if (failure) history.unlisted.push(failure);
    }
  }
  return history;
}

/** Everything that a history lacks, unreadable messages included. */
export function gapsOf({ messages, away, unlisted }: History): Skipped[] {
  const unread = messages.filter(({ unreadable }) => unreadable).map((message) => (
    { path: relativePath(message), reason: message.flaw!, unreadable: true, remedy: message.remedy }
  ));
  return [...unlisted, ...away, ...unread];
}
