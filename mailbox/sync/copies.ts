// Conflict copies: the extra files that a sync tool creates when two machines have changed the same
// file.
import { evictedName, listIfPresent, namesIn } from "../../core/files.ts";
import { type Address, isOrder, type Message } from "../message.ts";

// The marks that Syncthing, Dropbox and Nextcloud put in a conflict copy's name.
const CONFLICT = /(\.sync-conflict-\d{8}-\d{6}(-\w+)?| \([^/]*conflicted copy[^/]*\))(?=\.|$)/g;

/** The original's name, if a file is a conflict copy. Otherwise undefined. */
export function conflictOriginal(file: string): string | undefined {
  const original = file.includes("conflict") ? file.replace(CONFLICT, "") : file;
  return original === file ? undefined : original;
}

/**
 * The names of a file's conflict copies. A folder that cannot be listed gives none; reading the
 * file itself reports that.
 */
export function conflictCopiesOf(folder: string, file: string): string[] {
  return namesIn(folder).filter((name) => conflictOriginal(name) === file);
}

/**
 * For each original that has copies, the file that counts as the message: the original if it
 * exists, and otherwise one copy, preferably an archived one.
 */
function representatives(root: string, address: Address): Map<string, string> {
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

/**
 * Separates a folder's messages from their conflict copies. If the original is gone, one copy
 * counts as the message.
 */
export function setCopiesApart(
  root: string,
  all: Message[],
): { messages: Message[]; copies: Message[] } {
  if (!all.some(({ file }) => conflictOriginal(file))) return { messages: all, copies: [] };
  const files = representatives(root, all[0]);
  for (const message of all) {
    const file = files.get(conflictOriginal(message.file) ?? "");
    if (file && file !== message.file) message.copyOf = file;
  }
  return {
    messages: all.filter(({ copyOf }) => !copyOf),
    copies: all.filter(({ copyOf }) => copyOf),
  };
}
