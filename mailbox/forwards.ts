import { GapError } from "./gaps.ts";
import { ALL_FOLDERS, gapsOf, HANDLED_FOLDERS, readHistory } from "./history.ts";
import { messageId } from "./id.ts";
import { type Address, isOrder, type Message, placeInOrder } from "./message.ts";
import type { Skipped } from "./read_folder.ts";
import { listMailboxes } from "./root.ts";

const ENDING_LENGTH = "0123456789ab-forwarded.md".length;

/** It keeps the original's place in the order, and is the same at each try, so that a retry finds it. */
export function forwardedName(original: Address): string {
  return `${placeInOrder(original.file)}${messageId(original)}-forwarded.md`;
}

/** The id of the message that this one was forwarded from, if its name bears that out. */
export function forwardedId({ file, sentAs = file, header }: Message): string | undefined {
  const id = header.forwardedId;
  return id && sentAs.endsWith(`${id}-forwarded.md`) ? id : undefined;
}

export interface Forwards {
  /** By the ids of their originals. */
  copies: Map<string | undefined, Message>;
  /** A place that could not be read, and may hold more. */
  gap?: Skipped;
}

/** Where messages were forwarded to. One walk serves them all, and opens no other file. */
export function findForwards(root: string, originals: Address[], now: number): Forwards {
  const endings = new Set(originals.map((original) => `${messageId(original)}-forwarded.md`));
  const history = readHistory(root, {
    now,
    mailboxes: listMailboxes(root),
    folders: originals.some(isOrder) ? ALL_FOLDERS : ["inbox", "archive"],
    wanted: ({ file, sentAs = file }) => endings.has(sentAs.slice(-ENDING_LENGTH)),
  });
  const copies = history.messages.map((copy) => [forwardedId(copy), copy] as const);
  return { copies: new Map(copies.reverse()), gap: gapsOf(history)[0] };
}

/** Each message as it stands now, after every forward. */
export function latestForwards(root: string, messages: Message[], now: number): Message[] {
  if (messages.length === 0) return [];
  const { copies, gap } = findForwards(root, messages, now);
  const next = messages.map((message) => copies.get(messageId(message)));
  // One that is still pending has not gone on, unless a forward was interrupted.
  const mayHaveGone = messages.some(({ folder }, i) =>
    !next[i] && HANDLED_FOLDERS.includes(folder)
  );
  if (gap && mayHaveGone) {
    throw new GapError({ ...gap, path: `cannot follow forwards into ${gap.path}` });
  }
  const further = latestForwards(root, next.filter((copy) => copy !== undefined), now).values();
  return messages.map((message, i) => next[i] ? further.next().value! : message);
}
