// The copies that a sync tool makes of a file in a conflict.
import { evictedName, listIfPresent } from "../core/files.ts";
import { type Address, isOrder, type Message } from "./message.ts";

// Syncthing's mark, and that of Dropbox and Nextcloud.
const CONFLICT = /\.sync-conflict-\d{8}-\d{6}(-\w+)?(?=\.)| \([^/]*conflicted copy[^/]*\)(?=\.)/g;

/** The file of which a sync tool made this one as a conflict copy; undefined for any other. */
export function conflictOriginal(file: string): string | undefined {
  const original = file.includes("conflict") ? file.replace(CONFLICT, "") : file;
  return original === file ? undefined : original;
}

/** For each original that has copies, the file that stands for it: itself, or else a copy, a handled one first. */
function standIns(root: string, address: Address): Map<string, string> {
  const folders = isOrder(address)
    ? ["orders/archive", "orders/claimed", "orders"]
    : ["archive", "inbox"];
  const files = folders.flatMap((folder) =>
    listIfPresent(`${root}/${address.mailbox}/${folder}`).map(({ name }) =>
      evictedName(name) ?? name
    ).sort()
  );
  const present = new Set(files);
  return new Map(
    files.reverse().flatMap((file) => {
      const original = conflictOriginal(file);
      return original === undefined ? [] : [[original, present.has(original) ? original : file]];
    }),
  );
}

/** Sets `copyOf` on the copies among one folder's messages, but for one that is all that is left. */
export function markCopies(root: string, messages: Message[]): void {
  let files: Map<string, string> | undefined;
  for (const message of messages) {
    const original = conflictOriginal(message.file);
    const file = original && (files ??= standIns(root, message)).get(original);
    if (file && file !== message.file) message.copyOf = file;
  }
}
