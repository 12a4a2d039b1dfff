import { createFile, link, syncFolder } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { makeFolder, removeIfPresent } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import { type Held, outboxPath, type Unsent } from "../outbox.ts";

// The caller of each locks the mail.

export function putInOutbox(root: string, from: string, file: string, text: string): void {
  const outbox = outboxPath(root, from);
  makeFolder(outbox);
  createFile(`${outbox}/${file}`, text);
  attempt(`write ${outbox}`, () => syncFolder(outbox));
}

/** For a draft that has been delivered, or has its name among those that ended. */
export function takeFromOutbox({ path }: Held): void {
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

/** The commit of an ending. The draft is kept, as all mail is. */
export function endUnsent(root: string, { from, path }: Held, ending: Unsent): void {
  const folder = outboxPath(root, from, ending);
  makeFolder(folder);
  attempt(`move ${path}`, () => {
    const isFolder = Deno.lstatSync(path).isDirectory;
    (isFolder ? Deno.renameSync : link)(path, `${folder}/${baseName(path)}`);
    syncFolder(folder);
  });
}
