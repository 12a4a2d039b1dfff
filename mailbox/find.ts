import { CoordError, EXIT, usageError } from "../core/errors.ts";
import { someOf } from "../core/words.ts";
import { messageId } from "./id.ts";
import { type Address, type Folder, type Message, relativePath } from "./message.ts";
import { BROADCAST, type MailboxNames } from "./names.ts";
import { gapError, listMessages, readMessage, type Skipped, unreadable } from "./read_folder.ts";
import { readNames } from "./root.ts";

// In the order in which messages move, so that one moved during the search is still found.
const LIVE: Folder[] = ["inbox", "orders", "orders/claimed"];
const HANDLED: Folder[] = ["archive", "orders/archive"];

export interface FindOptions {
  now: number;
  /** Settles a file name that several mailboxes hold. */
  prefer?: string;
}

function matcher(reference: string, names: MailboxNames): (address: Address) => boolean {
  const prefix = reference.toLowerCase();
  if (/^[0-9a-f]{1,12}$/.test(prefix)) return (address) => messageId(address).startsWith(prefix);
  const parts = reference.split("/");
  if (parts.length === 1) {
    return ({ file }) => names.same(file, reference) || names.same(file, `${reference}.md`);
  }
  return (address) => {
    const path = relativePath(address);
    return names.same(path, parts.slice(-path.split("/").length).join("/"));
  };
}

/** The message with this id, unique id prefix, file name or path, wherever it lies. */
export function findMessage(
  root: string,
  reference: string,
  { now, prefer }: FindOptions,
): Message | undefined {
  const names = readNames(root);
  const matches = matcher(reference, names);
  const found = new Map<string, Message>();
  let gap: Skipped | undefined;
  const search = (mailbox: string, folder: Folder): void => {
    let files: { name: string }[] = [];
    try {
      files = listMessages(`${root}/${mailbox}/${folder}`);
    } catch (error) {
      gap ??= unreadable(`${mailbox}/${folder}`, error);
    }
    for (
      const address of files.map(({ name: file }) => ({ mailbox, folder, file })).filter(matches)
    ) {
      try {
        const message = readMessage(root, address, now);
        if (message && !found.has(messageId(message))) found.set(messageId(message), message);
      } catch (error) {
        throw gapError(unreadable(relativePath(address), error));
      }
    }
  };
  for (const folders of [LIVE, HANDLED]) {
    for (const mailbox of [...names.all, BROADCAST]) {
      for (const folder of folders) search(mailbox, folder);
    }
    // A whole id cannot be ambiguous, so the archives need not be listed.
    if (found.has(reference)) break;
  }
  const candidates = [...found.values()];
  if (candidates.length === 0 && gap !== undefined) {
    throw new CoordError(
      `cannot find "${reference}", but ${gap.path} is unknown: ${gap.reason}; ${gap.remedy}`,
      EXIT.partial,
    );
  }
  if (candidates.length <= 1) return candidates[0];
  const own = candidates.find(({ mailbox, file }) =>
    names.same(mailbox, prefer) && names.same(file, reference)
  );
  if (own) return own;
  const choices = [...found].map(([id, { mailbox }]) => `${id} (${mailbox})`);
  throw usageError(`"${reference}" fits several messages; give one of ${someOf(choices, 5)}`);
}
