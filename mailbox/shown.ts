// Records the hashes of the messages that the person was shown. A confirmation or an approval holds
// only for exactly that text.
import { exists } from "../core/files.ts";
import { wholeHash } from "../core/hash.ts";
import { readDraftFile } from "./draft_file.ts";
import { HANDLED_FOLDERS, PENDING_FOLDERS, readHistory } from "./history.ts";
import { byId } from "./id.ts";
import { type Address, pathOf } from "./message.ts";

type ShownFile = [mailbox: string, name: string, hash: string];

/**
 * A record of some messages' files as they are now: the mailbox, name and SHA-256 of each, as JSON.
 */
export function recordOfShown(root: string, messages: Address[]): string {
  return JSON.stringify(messages.map((one): ShownFile => {
    const file = readDraftFile(pathOf(root, one));
    if (file?.readFailure) throw file.readFailure;
    return [one.mailbox, one.sentAs ?? one.file, wholeHash(file?.text ?? "")];
  }));
}

/** Whether a message's file has this SHA-256. */
export function hasHash(root: string, message: Address, hash: string): boolean {
  const file = readDraftFile(pathOf(root, message));
  return file !== undefined && !file.readFailure && wholeHash(file.text) === hash;
}

function pendingAddress(root: string, [mailbox, file]: ShownFile): Address | undefined {
  return PENDING_FOLDERS.map((folder) => ({ mailbox, folder, file }))
    .find((address) => exists(pathOf(root, address)));
}

function archivedAddress(root: string, [mailbox, name]: ShownFile): Address | undefined {
  const { messages } = readHistory(root, {
    now: 0,
    mailboxes: [mailbox],
    folders: HANDLED_FOLDERS,
    wanted: ({ file, sentAs = file }) => sentAs === name,
  });
  return byId(messages).values().next().value;
}

/** Whether every message in a `recordOfShown` still has the same text. */
export function isAsShown(root: string, record: string = "[]"): boolean {
  return (JSON.parse(record) as ShownFile[]).every((shown) => {
    const [mailbox, name, hash] = shown;
    // A record from another machine is untrusted, so its names must not lead outside the root.
    if (/\/|^\.\.$/.test(mailbox) || name.includes("/")) return false;
    const address = pendingAddress(root, shown) ?? archivedAddress(root, shown);
    return address !== undefined && hasHash(root, address, hash);
  });
}

/**
 * Like `isAsShown`, but false once the first message is archived. So old approvals cost no look at
 * an archive.
 */
export function isPendingAsShown(root: string, record: string): boolean {
  const [first] = JSON.parse(record) as ShownFile[];
  return pendingAddress(root, first) !== undefined && isAsShown(root, record);
}
