import { createFile, link, syncFolder } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { exists, makeFolder, removeIfPresent } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import { type HeldMessage, outboxPath, type Unsent } from "../outbox.ts";

// Writes to the outbox. The caller of each function must hold the mail lock.

export function putInOutbox(root: string, from: string, file: string, text: string): void {
  const outbox = outboxPath(root, from);
  makeFolder(outbox);
  createFile(`${outbox}/${file}`, text);
  attempt(`write ${outbox}`, () => syncFolder(outbox));
}

/**
 * Removes a held message's file, once it has been delivered or linked into the folder of its
 * ending.
 */
export function takeFromOutbox({ path }: HeldMessage): void {
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

/**
 * Links a held message into the folder of its ending, where it is kept, as all mail is. A failure
 * undoes that.
 */
export function endUnsent(root: string, { from, path }: HeldMessage, ending: Unsent): void {
  const folder = outboxPath(root, from, ending);
  makeFolder(folder);
  const ended = `${folder}/${baseName(path)}`;
  attempt(
    `move ${path}`,
    () => (Deno.lstatSync(path).isDirectory ? Deno.renameSync : link)(path, ended),
  );
  try {
    attempt(`move ${path}`, () => syncFolder(folder));
  } catch (error) {
    attempt(
      `move ${ended}`,
      () => exists(path) ? removeIfPresent(ended) : Deno.renameSync(ended, path),
    );
    throw error;
  }
}
