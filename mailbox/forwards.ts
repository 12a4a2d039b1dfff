import { type History, readHistory } from "./history.ts";
import { messageId } from "./id.ts";
import { withPersonsMailbox } from "./kinds.ts";
import { type Address, type Folder, type Message, placeInOrder } from "./message.ts";
import type { MailboxNames } from "./names.ts";

/**
 * The file name of a forwarded copy. It sorts where the original did, and is the same on each
 * attempt, so that a retry finds the copy.
 */
export function forwardedName(original: Address): string {
  return `${placeInOrder(original.file)}${messageId(original)}-forwarded.md`;
}

/**
 * The id of the message that this one was forwarded from. The header counts only if the file name
 * agrees.
 */
export function forwardedId({ file, sentAs = file, header }: Message): string | undefined {
  const id = header.forwardedId;
  return id && sentAs.endsWith(`${id}-forwarded.md`) ? id : undefined;
}

/** Reads the forwarded copies in some folders of every mailbox. It opens no other files. */
export function readForwards(
  root: string,
  names: MailboxNames,
  folders: Folder[],
  now: number,
): History {
  return readHistory(root, {
    now,
    mailboxes: withPersonsMailbox(names.all),
    folders,
    wanted: ({ file, sentAs = file }) => sentAs.endsWith("-forwarded.md"),
  });
}
