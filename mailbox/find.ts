import { usageError } from "../core/errors.ts";
import { someOf } from "../core/words.ts";
import { HANDLED_FOLDERS, PENDING_FOLDERS, readHistory } from "./history.ts";
import { messageId } from "./id.ts";
import { type Address, type Message, relativePath } from "./message.ts";
import { BROADCAST, type MailboxNames } from "./names.ts";
import { gapError, type Skipped } from "./read_folder.ts";
import { readNames } from "./root.ts";

export interface FindOptions {
  now: number;
  /** The mailbox that is meant when several hold a file of this name. */
  prefer?: () => string | undefined;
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
  const query = { now, mailboxes: [...names.all, BROADCAST], wanted: matcher(reference, names) };
  const found = new Map<string, Message>();
  const unlisted: Skipped[] = [];
  for (const folders of [PENDING_FOLDERS, HANDLED_FOLDERS]) {
    const history = readHistory(root, { ...query, folders });
    if (history.away.length > 0) throw gapError(history.away[0]);
    unlisted.push(...history.unlisted);
    for (const message of history.messages) {
      if (!found.has(messageId(message))) found.set(messageId(message), message);
    }
    // A whole id cannot be ambiguous, so the archives need not be listed.
    if (found.has(reference)) break;
  }
  const candidates = [...found.values()];
  if (candidates.length === 0 && unlisted.length > 0) {
    throw gapError({
      ...unlisted[0],
      path: `cannot find "${reference}" without ${unlisted[0].path}`,
    });
  }
  if (candidates.length <= 1) return candidates[0];
  const preferred = prefer?.();
  const own = candidates.find(({ mailbox, file }) =>
    names.same(mailbox, preferred) && names.same(file, reference)
  );
  if (own) return own;
  const choices = [...found].map(([id, { mailbox }]) => `${id} (${mailbox})`);
  throw usageError(`"${reference}" fits several messages`, `give one of ${someOf(choices, 5)}`);
}
