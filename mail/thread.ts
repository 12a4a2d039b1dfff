import { usageError } from "../core/errors.ts";
import { findMessage } from "../mailbox/find.ts";
import { ALL_FOLDERS, gapsOf, type History, readHistory } from "../mailbox/history.ts";
import { messageId } from "../mailbox/id.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import type { Address, Message } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import { warnOfGaps, type Watched, type Workspace } from "../state/workspace.ts";
import type { Actor } from "./actor.ts";
import { Conversations, namedId, type ThreadMessage } from "./conversations.ts";
import { resolveMessage } from "./resolve.ts";

/** The result of {@link thread}. */
export interface Thread {
  /** Oldest first. */
  messages: ThreadMessage[];
  /** What could not be read, and may hold more of it. */
  skipped: Skipped[];
}

function mailboxHolding(root: string, mailboxes: string[], id: string, now: number): string[] {
  const wanted = (address: Address): boolean => messageId(address) === id;
  return readHistory(root, { now, mailboxes, folders: ALL_FOLDERS, wanted }).messages.map((
    { mailbox },
  ) => mailbox);
}

/**
 * Every mailbox is read, but only those that the thread passes through are kept. Of the others it
 * notes which ids they name, since holding years of mail costs as much time as reading it.
 */
function threadAround(root: string, start: Message, { now, onProgress }: ScanOptions): Thread {
  const names = readNames(root);
  const read = (mailbox: string): History =>
    readHistory(root, { now, mailboxes: [mailbox], folders: ALL_FOLDERS });
  const partiesTo = (
    { mailbox, header }: Message,
  ): string[] => [mailbox, names.find(header.from) ?? mailbox];
  const kept = new Map<string, Message[]>();
  const namedIn = new Map<string | undefined, string[]>();
  const skipped = [...names.all, BROADCAST].flatMap((mailbox, done) => {
    onProgress?.(done, names.all.length);
    const history = read(mailbox);
    if (partiesTo(start).includes(mailbox)) kept.set(mailbox, history.messages);
    else {for (const id of new Set(history.messages.map(namedId))) {
        namedIn.set(id, [...namedIn.get(id) ?? [], mailbox]);
      }}
    return gapsOf(history);
  });
  while (true) {
    const conversations = new Conversations([...kept.values()].flat(), names);
    const messages = conversations.threadOf(conversations.byId.get(messageId(start)) ?? start);
    const parents = messages.flatMap((one) => namedId(one) ?? []).filter((id) =>
      !conversations.byId.has(id)
    );
    const further = [
      ...messages.flatMap((one) => [...partiesTo(one), ...namedIn.get(messageId(one)) ?? []]),
      ...parents.flatMap((id) => mailboxHolding(root, [...names.all, BROADCAST], id, now)),
    ].filter((mailbox) => !kept.has(mailbox));
    if (further.length === 0) return { messages, skipped };
    for (const mailbox of new Set(further)) kept.set(mailbox, read(mailbox).messages);
  }
}

/**
 * The conversation around a message, through every mailbox and archive. It changes nothing.
 * `reference` is an id, a unique start of one, a file name or a path.
 */
export function thread(root: string, reference: string, options: ScanOptions): Thread {
  const found = findMessage(root, reference, options);
  if (found) return threadAround(root, found, options);
  throw usageError(`no message has the id or file name "${reference}"`, "search for it");
}

/** `thread`, where a draft's id stands for its message too. */
export function showThread(
  workspace: Workspace,
  actor: Actor,
  { reference, onProgress }: Watched & { reference: string },
): Thread {
  const start = resolveMessage(workspace, reference, actor);
  const found = threadAround(workspace.root, start, { now: workspace.clock(), onProgress });
  warnOfGaps(workspace, found.skipped);
  return found;
}
