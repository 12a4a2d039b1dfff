// The mail that "done" and "tidy" would archive.
import { usageError } from "../../core/errors.ts";
import { atLeast } from "../../core/measured.ts";
import { unreadableIn } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Mailbox, readMailbox } from "../../mailbox/inboxes.ts";
import { isShared } from "../../mailbox/kinds.ts";
import { inOrderSent, isOrder, kindOf, type Message } from "../../mailbox/message.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import { isAttended, readPending } from "../../mailbox/scan.ts";
import { statusesOf } from "../../questions/from_history.ts";
import type { Status } from "../../questions/status.ts";
import { requireRoot, walkOf, type Watched, type Workspace } from "../../state/workspace.ts";
import { pendingIn } from "../read/inbox.ts";
import type { Actor } from "../who/actor.ts";
import { identify } from "../who/identify.ts";
import { requireOwnerOfAll, resolveMessages } from "../who/resolve.ts";

/** Which pending mail to archive. */
export type Closing =
  | { references: string[] }
  | { all: true }
  | { olderThan: number; everywhere?: boolean }
  /** Only notices and acknowledgements, and only where a repository could have seen them. */
  | { olderThan: number; tidy: true };

export interface Candidates {
  messages: Message[];
  /** Named messages that are in the archive already. */
  archivedAlready: Status[];
  /** Messages that would qualify but for an age that is unknown, or that cannot be read. */
  unmeasurable: number;
  /** The inboxes and files that could not be read. */
  gaps: Skipped[];
}

/** Nothing moves unless every reference is right. */
function named(workspace: Workspace, actor: Actor, references: string[]): Partial<Candidates> {
  const found = resolveMessages(workspace, references, actor);
  for (const message of found) {
    const id = messageId(message);
    if (isShared(message)) {
      throw usageError(
        `${id} is a broadcast, which others still need`,
        `"coord inbox --deliver" marks it seen`,
      );
    }
    if (isOrder(message)) throw usageError(`${id} is an order`, `use "coord order done ${id}"`);
  }
  requireOwnerOfAll(workspace, actor, found);
  const { inbox = [], archive = [] } = Object.groupBy(found, ({ folder }) => folder);
  return { messages: inbox, archivedAlready: statusesOf(workspace, archive) };
}

function isTidiable(message: Message, mailbox: Mailbox): boolean {
  return isAttended(mailbox) && ["notice", "acknowledgement"].includes(kindOf(message));
}

/** The oldest first. An unknown age is no match, and no error. */
function aged(mailboxes: Mailbox[], olderThan: number, tidy: boolean): Partial<Candidates> {
  const qualified = mailboxes.flatMap((mailbox) =>
    mailbox.messages.concat(mailbox.copies ?? []).filter((message) =>
      !tidy || message.unreadable || isTidiable(message, mailbox)
    )
  );
  const measured = qualified.filter(({ age, unreadable }) => age.known && !unreadable);
  return {
    messages: measured.filter(({ age }) => atLeast(age, olderThan)).sort(inOrderSent),
    unmeasurable: qualified.length - measured.length,
    gaps: mailboxes.flatMap(unreadableIn),
  };
}

function chosenBy(
  workspace: Workspace,
  actor: Actor,
  { closing, onProgress }: Watched & { closing: Closing },
): Partial<Candidates> {
  if ("references" in closing) return named(workspace, actor, closing.references);
  const own = (): string => identify(workspace, actor, { changesMail: true }).mailbox;
  if ("all" in closing) {
    const { messages, copies, away } = pendingIn(workspace, own());
    return { messages: [...messages, ...copies], gaps: away };
  }
  const { root } = workspace;
  const walk = walkOf(workspace, { onProgress });
  requireRoot(workspace);
  const mailboxes = "tidy" in closing || closing.everywhere
    ? readPending(root, walk).mailboxes
    : [readMailbox(root, own(), walk)];
  return aged(mailboxes, closing.olderThan, "tidy" in closing);
}

export function candidatesOf(
  workspace: Workspace,
  actor: Actor,
  request: Watched & { closing: Closing },
): Candidates {
  return {
    messages: [],
    archivedAlready: [],
    unmeasurable: 0,
    gaps: [],
    ...chosenBy(workspace, actor, request),
  };
}
