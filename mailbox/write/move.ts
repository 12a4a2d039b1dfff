// A message is moved in three steps: link the new name, log the move, and unlink the old name. A
// rename would silently replace a message of the same name. A crash leaves both names, so the
// message is still pending, and repeating the move finishes it.
import { link, syncFolder } from "../../core/atomic.ts";
import { attempt, cannot, failure, isAbsent } from "../../core/errors.ts";
import { entryAt, exists, makeFolder, removeIfPresent, touch } from "../../core/files.ts";
import { lock, type LockOptions } from "../../core/lock.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import { type Address, type Folder, pathOf } from "../message.ts";
import { sameNameMark } from "../names.ts";
import { MACHINES } from "../sync/sharing.ts";
import { areTwins } from "../sync/twins.ts";

/** A move whose new name exists, and whose old name has not been removed yet. */
export interface Move<T extends Address = Address> {
  source: T;
  target: Address;
  /** True if an earlier command began this move, and so may already have logged it. */
  isResumed: boolean;
}

/**
 * Takes the lock for delivering or moving mail. There is one for the whole root, since an action
 * can touch several mailboxes.
 */
export function lockMail(
  root: string,
  options: Omit<LockOptions, "holder"> = {},
): Promise<Disposable> {
  return lock(root, { holder: "another command", ...options });
}

function markOf(root: string, address: Address): string {
  return pathOf(root, { ...address, file: sameNameMark(address.file) });
}

/**
 * Links a message into a folder. If its name is taken by another message, it becomes NAME-2.md,
 * NAME-3.md and so on.
 */
function linkInto<T extends Address>(root: string, source: T, folder: Folder): Move<T> {
  const { mailbox } = source;
  const name = source.sentAs ?? source.file;
  const from = pathOf(root, source);
  const { ino, isDirectory } = Deno.lstatSync(from);
  for (let copy = 1;; copy++) {
    const target = copy === 1
      ? { mailbox, folder, file: name }
      : { mailbox, folder, file: name.replace(/\.md$/, `-${copy}.md`), sentAs: name };
    const taken = entryAt(pathOf(root, target));
    if (taken && (taken.ino === ino || areTwins(from, pathOf(root, target)))) {
      return { source, target, isResumed: true };
    }
    if (taken) continue;
    if (target.sentAs) Deno.writeTextFileSync(markOf(root, target), "");
    // A folder cannot be hard-linked, so it is renamed. That is safe, since it can replace only an
    // empty folder.
    (isDirectory ? Deno.renameSync : link)(from, pathOf(root, target));
    return { source, target, isResumed: false };
  }
}

/**
 * Begins a move to another folder of the same mailbox. Returns undefined if the message no longer
 * exists.
 */
export function beginMove<T extends Address>(
  root: string,
  source: T,
  folder: Folder,
): Move<T> | undefined {
  const path = pathOf(root, source);
  const destination = `${root}/${source.mailbox}/${folder}`;
  if (realPath(destination) === realPath(parentOf(path))) {
    throw failure(`${destination} leads to ${parentOf(path)}`, "make it a folder of its own");
  }
  makeFolder(destination);
  try {
    return linkInto(root, source, folder);
  } catch (error) {
    if (!isAbsent(error)) throw cannot(`move ${path}`, error);
    if (!source.file.includes("\ufffd")) return undefined;
    throw failure(`cannot move ${path}: its name is not UTF-8`, "rename it");
  }
}

/**
 * Flushes the target folders, so that the new names survive a power cut before any old name is
 * removed.
 */
export function syncMoves(root: string, moves: Move[]): void {
  for (const folder of new Set(moves.map(({ target }) => parentOf(pathOf(root, target))))) {
    attempt(`move mail to ${folder}`, () => syncFolder(folder));
  }
}

export function finishMove(root: string, { source, target }: Move): void {
  attempt(`move ${pathOf(root, source)}`, () => {
    // Another machine may have deleted the target's name meanwhile. A sync tool keeps the file only
    // if it is newer than that deletion.
    if (exists(`${root}/${MACHINES}`)) touch(pathOf(root, target));
    removeIfPresent(pathOf(root, source));
    if (source.sentAs) removeIfPresent(markOf(root, source));
  });
}

/** Moves one message, and returns its new address. Returns undefined if it no longer exists. */
export function move(
  root: string,
  source: Address,
  folder: Folder,
  record?: (begun: Move) => void,
): Address | undefined {
  const begun = beginMove(root, source, folder);
  if (begun === undefined) return undefined;
  syncMoves(root, [begun]);
  record?.(begun);
  finishMove(root, begun);
  return begun.target;
}
