import { usageError } from "../core/errors.ts";
import { baseName } from "../core/paths.ts";
import { someOf } from "../core/words.ts";
import { GapError } from "./gaps.ts";
import { HANDLED_FOLDERS, PENDING_FOLDERS, readHistory } from "./history.ts";
import { byId, messageId } from "./id.ts";
import { everyMailbox } from "./kinds.ts";
import { type Address, type Message, relativePath } from "./message.ts";
import type { MailboxNames } from "./names.ts";
import type { Skipped } from "./read_folder.ts";
import { readNames } from "./root.ts";

export interface FindOptions {
  now: number;
  /** The mailbox to choose if several hold a file of the given name. */
  prefer?: string;
  names?: MailboxNames;
}

function isIdPrefix(reference: string): boolean {
  return /^[0-9a-f]{1,12}$/i.test(reference);
}

/** A lookup key that is equal for every spelling of a file's name, and for any path to it. */
function nameKey(path: string): string {
  return baseName(path).toLowerCase().normalize().replace(/(\.md)+$/, "");
}

function isNamedBy(reference: string, address: Address, names: MailboxNames): boolean {
  const parts = reference.split("/");
  const path = relativePath(address);
  return parts.length === 1
    ? names.same(address.file, reference) || names.same(address.file, `${reference}.md`)
    : names.same(path, parts.slice(-path.split("/").length).join("/"));
}

/**
 * Returns a function that lists the references which match a file. Its cost does not grow with the
 * number of references.
 */
function matcher(references: string[], names: MailboxNames): (address: Address) => string[] {
  const prefixes = Map.groupBy(references.filter(isIdPrefix), (prefix) => prefix.toLowerCase());
  const lengths = [...new Set(prefixes.keys().map(({ length }) => length))];
  const files = Map.groupBy(references.filter((one) => !isIdPrefix(one)), nameKey);
  return (address) => {
    const id = lengths.length > 0 ? messageId(address) : "";
    const named = files.size > 0 && files.get(nameKey(address.file)) || [];
    return lengths.flatMap((length) => prefixes.get(id.slice(0, length)) ?? [])
      .concat(named.filter((reference) => isNamedBy(reference, address, names)));
  };
}

function theOneMeant(
  reference: string,
  fitting: Message[],
  isOwn: (message: Message) => boolean,
): Message | undefined {
  const candidates = byId(fitting);
  if (candidates.size <= 1) return candidates.values().next().value;
  const own = candidates.values().find(isOwn);
  if (own) return own;
  const choices = [...candidates].map(([id, { mailbox }]) => `${id} (${mailbox})`);
  throw usageError(`"${reference}" fits several messages`, `give one of ${someOf(choices, 5)}`);
}

/** Strips the brackets, quotes or punctuation that were copied with an id, as in `[3f2a]`. */
export function bareReference(reference: string): string {
  return reference.match(/^\s*[[(`"']?([0-9a-f]{1,12})[\])`"']?[.,:;]?\s*$/i)?.[1] ?? reference;
}

/**
 * Finds the message for each reference, in any folder. A reference is an id, a unique prefix of
 * one, a file name or a path.
 */
export function findMessages(
  root: string,
  given: string[],
  { now, prefer, names = readNames(root) }: FindOptions,
): (Message | undefined)[] {
  const references = given.map(bareReference);
  const own = names.find(prefer);
  const mailboxes = everyMailbox(names.all);
  const found = new Map(references.map((reference): [string, Message[]] => [reference, []]));
  const unlisted: Skipped[] = [];
  // A whole id is unique, so the likeliest folders are searched first, and the search stops once it
  // is found.
  const isWholeId = (reference: string): boolean =>
    isIdPrefix(reference) && reference.length === 12;
  const places = [
    ...own && references.every(isWholeId) ? [{ mailboxes: [own], folders: PENDING_FOLDERS }] : [],
    { mailboxes, folders: PENDING_FOLDERS },
    { mailboxes, folders: HANDLED_FOLDERS },
  ];
  for (const place of places) {
    const open = [...found.keys()].filter((one) => !isWholeId(one) || found.get(one)!.length === 0);
    if (open.length === 0) break;
    const fits = matcher(open, names);
    const history = readHistory(root, { ...place, now, wanted: (one) => fits(one).length > 0 });
    if (history.away.length > 0) throw new GapError(history.away[0]);
    unlisted.push(...history.unlisted);
    for (const message of [...history.messages, ...history.copies]) {
      for (const reference of fits(message)) found.get(reference)!.push(message);
    }
  }
  return references.map((reference) => {
    const fitting = found.get(reference)!;
    const [gap] = unlisted;
    if (fitting.length === 0 && gap) {
      throw new GapError({ ...gap, path: `cannot find "${reference}" without ${gap.path}` });
    }
    const isOwn = ({ mailbox, file }: Message): boolean =>
      mailbox === own && names.same(file, reference);
    return theOneMeant(reference, fitting, isOwn);
  });
}
