import { causeOf, CoordError, remedyOf } from "../core/errors.ts";
import { exists, listIfPresent, readExcerpt, statIfPresent, statTarget } from "../core/files.ts";
import { shortened } from "../core/words.ts";
import { HUMAN, HUMAN_ADDRESS } from "./kinds.ts";
import { inShellOrder, isReserved, MailboxNames } from "./names.ts";

/** Whether a symbolic link may be a mailbox. A broken link counts, so that the scan reports it. */
function mayLeadToFolder(root: string, name: string): boolean {
  try {
    // A broken link does not count if it is named like a note, or like the ".#NAME" with which
    // Emacs locks a file.
    return statTarget(`${root}/${name}`)?.isDirectory ?? !/^\.#|\.md$/.test(name);
  } catch {
    return true;
  }
}

function listRoot(root: string): Deno.DirEntry[] {
  try {
    const entries = listIfPresent(root);
    if (entries.length > 0 || statTarget(root)) return entries;
  } catch (error) {
    throw new CoordError({
      kind: "noRoot",
      problem: `mailbox root cannot be read: ${root}: ${causeOf(error)} (not counted, not zero)`,
      remedy: remedyOf(error),
      cause: error,
    });
  }
  throw new CoordError({
    kind: "noRoot",
    problem: `mailbox root does not exist: ${root} (not counted, not zero)`,
    remedy: `create it with "coord setup FOLDER", or "coord init"`,
    input: { name: "root" },
  });
}

/**
 * The names of the mailboxes under a root. It throws if the root cannot be listed, so that a fault
 * never looks like no mail.
 */
export function listMailboxes(root: string): string[] {
  return listRoot(root)
    .filter(({ name, isDirectory, isSymlink }) =>
      !isReserved(name) && (isDirectory || (isSymlink && mayLeadToFolder(root, name)))
    )
    .map(({ name }) => name)
    .sort(inShellOrder);
}

/** Whether the root's volume ignores case. It looks up an existing name with its case changed. */
function foldsCase(root: string, names: string[]): boolean {
  const otherCase = (name: string): string =>
    name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  const probe = names.map(otherCase).find((spelling, i) => spelling !== names[i]);
  if (probe === undefined || names.includes(probe)) return false;
  try {
    return Deno.lstatSync(`${root}/${probe}`).isFile === false;
  } catch {
    return false;
  }
}

export function readNames(root: string): MailboxNames {
  const names = listMailboxes(root);
  return new MailboxNames(names, () => foldsCase(root, names));
}

/**
 * The entries in a mailbox's own folder, or undefined if it cannot be listed. One listing is faster
 * than several lookups that fail.
 */
export function entriesOf(root: string, mailbox: string): Deno.DirEntry[] | undefined {
  try {
    return [...Deno.readDirSync(`${root}/${mailbox}`)];
  } catch {
    return undefined;
  }
}

/** Whether a repository has claimed this mailbox, which it does by writing an `.origin` file. */
export function hasOrigin(
  root: string,
  mailbox: string,
  entries: Deno.DirEntry[] | undefined = entriesOf(root, mailbox),
): boolean {
  const origins = entries?.filter(({ name }) => name.includes(".origin"));
  if (origins?.length === 0) return false;
  if (origins?.[0].name === ".origin" && origins[0].isFile) return true;
  return statIfPresent(`${root}/${mailbox}/.origin`)?.isFile ?? false;
}

/** False if a mailbox certainly has no orders folder. Most have none, so this saves listing it. */
export function mayHaveOrders(root: string, mailbox: string): boolean {
  return entriesOf(root, mailbox)?.some(({ name }) => name.toLowerCase() === "orders") ?? true;
}

/** The checkout path in a mailbox's `.origin` file. Undefined if the file holds anything else. */
export function originPath(
  root: string,
  mailbox: string,
  file: string = ".origin",
): string | undefined {
  try {
    const line = readExcerpt(`${root}/${mailbox}/${file}`, 8192)?.text.trim().split(/\r?\n/)[0];
    return line?.startsWith("/") && !line.includes("\0") ? line : undefined;
  } catch {
    return undefined;
  }
}

/** The name that a message's header uses for a mailbox. The person's is `@human`. */
export function addressName(root: string, mailbox: string): string {
  return mailbox === HUMAN && !exists(`${root}/${HUMAN_ADDRESS}`) ? HUMAN_ADDRESS : mailbox;
}

export const LONGEST_ABOUT = 200;

/** A repository's one-line description of itself. It is untrusted, since any agent can write it. */
export function readAbout(root: string, mailbox: string): string | undefined {
  try {
    const [line] = readExcerpt(`${root}/${mailbox}/.about`, 4096)?.text.trim().split(/[\r\n]/) ??
      [];
    return line ? shortened(line, LONGEST_ABOUT) : undefined;
  } catch {
    return undefined;
  }
}
