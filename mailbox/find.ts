import { causeOf, CoordError, EXIT, usageError } from "../core/errors.ts";
import { someOf } from "../core/words.ts";
import { messageId } from "./id.ts";
import { type Address, type Folder, type Message, relativePath } from "./message.ts";
import { BROADCAST, sameName } from "./names.ts";
import { listMessages, readMessage } from "./read_folder.ts";
import { listMailboxes } from "./root.ts";

// In the order in which messages move, so that one moved during the search is still found.
const LIVE: Folder[] = ["inbox", "orders", "orders/claimed"];
const HANDLED: Folder[] = ["archive", "orders/archive"];

export interface FindOptions {
  now: number;
  /** Settles a file name that several mailboxes hold. */
  prefer?: string;
}

function matcher(reference: string): (address: Address) => boolean {
  const prefix = reference.toLowerCase();
  if (/^[0-9a-f]{1,12}$/.test(prefix)) return (address) => messageId(address).startsWith(prefix);
  const path = `/${reference.normalize()}`;
  if (reference.includes("/")) {
    return (address) => path.endsWith(`/${relativePath(address).normalize()}`);
  }
  return ({ file }) => sameName(file, reference) || sameName(file, `${reference}.md`);
}

/** The message with this id, unique id prefix, file name or path, wherever it lies. */
export function findMessage(
  root: string,
  reference: string,
  { now, prefer }: FindOptions,
): Message | undefined {
  const matches = matcher(reference);
  const mailboxes = [...listMailboxes(root), BROADCAST];
  const found = new Map<string, Message>();
  let unreadable: string | undefined;
  for (const folders of [LIVE, HANDLED]) {
    for (const mailbox of mailboxes) {
      for (const folder of folders) {
        try {
          for (const { name: file } of listMessages(`${root}/${mailbox}/${folder}`)) {
            const address = { mailbox, folder, file };
            const message = matches(address) ? readMessage(root, address, now) : undefined;
            if (message && !found.has(messageId(message))) found.set(messageId(message), message);
          }
        } catch (error) {
          unreadable ??= `${mailbox}/${folder} cannot be read: ${causeOf(error)}`;
        }
      }
    }
    // A whole id cannot be ambiguous, so the archives need not be listed.
    if (found.has(reference)) break;
  }
  const candidates = [...found.values()];
  if (candidates.length === 0 && unreadable !== undefined) {
    throw new CoordError(
      `cannot find "${reference}", but ${unreadable}; check its owner and mode`,
      EXIT.partial,
    );
  }
  if (candidates.length <= 1) return candidates[0];
  const own = candidates.find(({ mailbox, file }) =>
    mailbox === prefer && sameName(file, reference)
  );
  if (own) return own;
  const choices = [...found].map(([id, { mailbox }]) => `${id} (${mailbox})`);
  throw usageError(`"${reference}" fits several messages; give one of ${someOf(choices, 5)}`);
}
