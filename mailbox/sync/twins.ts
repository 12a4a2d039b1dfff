// A sync tool copies a move as a new file and a removal, in either order, and keeps the results of
// two conflicting moves. So one message can lie in two folders, with the same name and bytes. Two
// such files are called twins.

import { exists, isSameFile, namesIn, readBytes } from "../../core/files.ts";
import { type Address, type Folder, MAX_MESSAGE_BYTES, type Message, pathOf } from "../message.ts";
import { isSharedRoot } from "./sharing.ts";

const LATER_FOLDERS: Partial<Record<Folder, Folder[]>> = {
  "inbox": ["archive"],
  "orders": ["orders/archive", "orders/claimed"],
  "orders/claimed": ["orders/archive"],
};

/**
 * Whether two separate files have the same bytes. Two hard links to one file are not twins, but an
 * interrupted move.
 */
export function areTwins(a: string, b: string): boolean {
  try {
    const [second, first] = [b, a].map((path) => Deno.statSync(path));
    if (first.ino === second.ino || first.size !== second.size) return false;
    const [ours, theirs] = [a, b].map((path) => readBytes(path, MAX_MESSAGE_BYTES)!);
    return ours.whole && ours.bytes.every((byte, i) => byte === theirs.bytes[i]);
  } catch {
    // Files that cannot be compared count as different messages.
    return false;
  }
}

/** Whether two paths hold the same message: one file, or two with the same bytes. */
export function isOneMessage(a: string, b: string): boolean {
  return isSameFile(a, b) || areTwins(a, b);
}

/** The latest folder that also holds this message, if any does. */
export function laterTwin(root: string, address: Address): Folder | undefined {
  const path = pathOf(root, address);
  return LATER_FOLDERS[address.folder]?.find((folder) => {
    const later = pathOf(root, { ...address, folder });
    if (!exists(later)) return false;
    // If a sync tool moves an order while coord does, two hard links remain. Other machines see
    // those as twins, so this one does too.
    return areTwins(path, later) ||
      (folder === "orders/archive" && isSameFile(path, later) && isSharedRoot(root));
  });
}

/** Sets `isArchivedToo` on each message that lies both in an inbox and in its archive. */
export function markTwins(root: string, messages: Message[]): void {
  const pending = messages.filter(({ folder }) => folder === "inbox");
  for (const [mailbox, own] of Map.groupBy(pending, ({ mailbox }) => mailbox)) {
    const archived = new Set(namesIn(`${root}/${mailbox}/archive`));
    for (const message of own) {
      if (archived.has(message.file) && laterTwin(root, message)) message.isArchivedToo = true;
    }
  }
}
