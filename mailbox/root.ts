import { causeOf, CoordError, EXIT, isAbsent } from "../core/errors.ts";
import { readExcerpt, statIfPresent } from "../core/files.ts";
import { inShellOrder, isReserved } from "./names.ts";

/** A link that cannot be followed may be a mailbox, so it is listed and the scan reports it. */
function mayLeadToFolder(root: string, name: string): boolean {
  try {
    // But not a note, or the dangling ".#NAME" with which an editor locks a file.
    return statIfPresent(`${root}/${name}`)?.isDirectory ?? !/^\.#|\.md$/.test(name);
  } catch {
    return true;
  }
}

/** The names of the mailboxes under a root. A root that cannot be listed is an error, not empty. */
export function listMailboxes(root: string): string[] {
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(root)];
  } catch (error) {
    const message = isAbsent(error)
      ? `mailbox root does not exist: ${root} (not counted, not zero); ` +
        `create it with "coord init", or name another with --root`
      : `mailbox root cannot be read: ${root}: ${causeOf(error)} (not counted, not zero); ` +
        "check its owner and mode";
    throw new CoordError(message, EXIT.noRoot);
  }
  return entries
    .filter(({ name, isDirectory, isSymlink }) =>
      !isReserved(name) && (isDirectory || (isSymlink && mayLeadToFolder(root, name)))
    )
    .map(({ name }) => name)
    .sort(inShellOrder);
}

/** Whether a repository has opened this mailbox. */
export function isClaimed(root: string, mailbox: string): boolean {
  return statIfPresent(`${root}/${mailbox}/.origin`)?.isFile ?? false;
}

/** The checkout that a mailbox's `.origin` names; undefined when it holds anything else. */
export function originPath(root: string, mailbox: string): string | undefined {
  try {
    const line = readExcerpt(`${root}/${mailbox}/.origin`, 8192)?.text.trim().split(/\r?\n/)[0];
    return line?.startsWith("/") && !line.includes("\0") ? line : undefined;
  } catch {
    return undefined;
  }
}
