import { usageError } from "../core/errors.ts";
import { nearest } from "../core/words.ts";
import { nameFault } from "../mailbox/names.ts";
import { listMailboxes, readNames } from "../mailbox/root.ts";

/** A mailbox's name as it is, or would be, spelled on disk. A name that cannot be one is refused. */
export function mailboxName(root: string, typed: string): string {
  const fault = nameFault(typed);
  if (fault) {
    throw usageError(`"${typed.slice(0, 80)}" cannot be a mailbox: ${fault}; use another name`);
  }
  return readNames(root).find(typed) ?? typed.normalize();
}

/** Like `mailboxName`, but a mailbox that does not exist is refused with the nearest that does. */
export function existingMailbox(root: string, typed: string, otherwise: string): string {
  const name = mailboxName(root, typed);
  const names = listMailboxes(root);
  if (names.includes(name)) return name;
  const guess = nearest(name, names);
  const remedy = guess === undefined ? otherwise : `did you mean ${guess}? If not, ${otherwise}`;
  throw usageError(`there is no mailbox "${typed}"; ${remedy}`);
}
