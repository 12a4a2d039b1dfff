import { asCoordError, usageError } from "../core/errors.ts";
import { atLeast, largestFirst } from "../core/measured.ts";
import { messageId } from "../mailbox/id.ts";
import { isAttended, type Mailbox, readMailbox, skippedIn } from "../mailbox/inboxes.ts";
import { isDebt, isOrder, kindOf, type Message } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { scan } from "../mailbox/scan.ts";
import { move } from "../mailbox/write/move.ts";
import { requireRoot, warnOfGaps, type Watched, type Workspace } from "../state/workspace.ts";
import { type Actor, identify, identifyOwner } from "./actor.ts";
import { pendingIn } from "./inbox.ts";
import { recordMoves } from "./record_moves.ts";
import { resolveMessage } from "./resolve.ts";

/** Which pending mail to archive. */
export type Closing =
  | { references: string[] }
  | { all: true }
  | { olderThan: number; everywhere?: boolean }
  /** Only notices and acknowledgements, and only where a repository could have seen them. */
  | { olderThan: number; tidy: true };

export interface Candidates {
  messages: Message[];
  /** The ids of named messages that are in the archive already. */
  archivedAlready: string[];
  /** Messages that would qualify but for an age that is unknown, or that cannot be read. */
  unmeasurable: number;
  /** The inboxes and files that could not be read. */
  gaps: Skipped[];
}

export interface CloseRequest extends Watched {
  closing: Closing;
  /** Is shown the candidates before anything moves. */
  approve?: (candidates: Candidates) => boolean | Promise<boolean>;
}

export interface Closed extends Candidates {
  /** Absent when it was not approved. */
  archived?: Message[];
  /** How many could not be moved. Each had its warning. */
  failures: number;
}

/** Nothing moves unless every reference is right. */
function named(workspace: Workspace, actor: Actor, references: string[]): Partial<Candidates> {
  const found = references.map((reference) => resolveMessage(workspace, reference, actor));
  const byId = new Map(found.map((message) => [messageId(message), message]));
  for (const [id, message] of byId) {
    if (message.mailbox === BROADCAST) {
      throw usageError(
        `${id} is a broadcast, which others still need`,
        `"coord inbox --deliver" marks it seen`,
      );
    }
    if (isOrder(message)) throw usageError(`${id} is an order`, `use "coord order done ${id}"`);
  }
  for (const [message] of Map.groupBy(found, ({ mailbox }) => mailbox).values()) {
    identifyOwner(workspace, actor, message);
  }
  const { inbox = [], archive = [] } = Object.groupBy(byId.values(), ({ folder }) => folder);
  return { messages: inbox, archivedAlready: archive.map(messageId) };
}

function isTidiable(message: Message, mailbox: Mailbox): boolean {
  return isAttended(mailbox) && ["notice", "acknowledgement"].includes(kindOf(message));
}

/** The oldest first. An unknown age is no match, and no error. */
function aged(mailboxes: Mailbox[], olderThan: number, tidy: boolean): Partial<Candidates> {
  const qualified = mailboxes.flatMap((mailbox) =>
    mailbox.messages.filter((message) =>
      !tidy || message.unreadable || isTidiable(message, mailbox)
    )
  );
  const measured = qualified.filter(({ age, unreadable }) => age.known && !unreadable);
  return {
    messages: measured.filter(({ age }) => atLeast(age, olderThan))
      .sort((a, b) => largestFirst(a.age, b.age)),
    unmeasurable: qualified.length - measured.length,
    gaps: mailboxes.flatMap(skippedIn).filter(({ unreadable }) => unreadable),
  };
}

function candidatesOf(
  workspace: Workspace,
  actor: Actor,
  { closing, onProgress }: CloseRequest,
): Partial<Candidates> {
  if ("references" in closing) return named(workspace, actor, closing.references);
  const own = (): string => identify(workspace, actor, { changesMail: true }).mailbox;
  if ("all" in closing) {
    const { messages, away } = pendingIn(workspace, own());
    return { messages, gaps: away };
  }
  const [{ root }, now] = [workspace, workspace.clock()];
  requireRoot(workspace);
  const mailboxes = "tidy" in closing || closing.everywhere
    ? scan(root, { now, onProgress }).mailboxes
    : [readMailbox(root, own(), now)];
  return aged(mailboxes, closing.olderThan, "tidy" in closing);
}

/**
 * Archives messages without answering them. The audit trail is what later tells debt that was
 * closed from debt whose answer cannot be traced.
 */
export async function closeMail(
  workspace: Workspace,
  actor: Actor,
  request: CloseRequest,
): Promise<Closed> {
  const candidates: Candidates = {
    ...{ messages: [], archivedAlready: [], unmeasurable: 0, gaps: [] },
    ...candidatesOf(workspace, actor, request),
  };
  warnOfGaps(workspace, candidates.gaps);
  if (await request.approve?.(candidates) === false) return { ...candidates, failures: 0 };
  const archived: Message[] = [];
  let failures = 0;
  for (const [done, message] of candidates.messages.entries()) {
    request.onProgress?.(done, candidates.messages.length);
    try {
      if (move(workspace.root, message, "archive")) archived.push(message);
    } catch (error) {
      failures++;
      workspace.warn(asCoordError(error));
    }
  }
  recordMoves(
    workspace,
    archived.filter(isDebt).map((one) => ({
      event: "closed",
      message: messageId(one),
      to: one.mailbox,
    })),
  );
  return { ...candidates, archived, failures };
}
