import { asCoordError, usageError } from "../core/errors.ts";
import { atLeast } from "../core/measured.ts";
import { sleep } from "../core/time.ts";
import { skippedIn } from "../mailbox/gaps.ts";
import { messageId } from "../mailbox/id.ts";
import { type Mailbox, readMailbox } from "../mailbox/inboxes.ts";
import { inOrderSent, isDebt, isOrder, kindOf, type Message } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import { isAttended } from "../mailbox/pending.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { scan } from "../mailbox/scan.ts";
import { beginMove, finishMove, lockMailbox, type Move, syncMoves } from "../mailbox/write/move.ts";
import type { Act } from "../state/audit.ts";
import {
  requireRoot,
  walkOf,
  warnOfGaps,
  type Watched,
  type Workspace,
} from "../state/workspace.ts";
import { type Actor, identify } from "./actor.ts";
import { pendingIn } from "./inbox.ts";
import { recordMoves } from "./record_moves.ts";
import { requireOwnerOfAll, resolveMessages } from "./resolve.ts";

const BATCH = 50;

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
  /** Those that another command moved first. */
  lost: Message[];
  /** How many could not be moved. There was a warning for each cause. */
  failures: number;
}

/** Nothing moves unless every reference is right. */
function named(workspace: Workspace, actor: Actor, references: string[]): Partial<Candidates> {
  const found = resolveMessages(workspace, references, actor);
  for (const message of found) {
    const id = messageId(message);
    if (message.mailbox === BROADCAST) {
      throw usageError(
        `${id} is a broadcast, which others still need`,
        `"coord inbox --deliver" marks it seen`,
      );
    }
    if (isOrder(message)) throw usageError(`${id} is an order`, `use "coord order done ${id}"`);
  }
  requireOwnerOfAll(workspace, actor, found);
  const { inbox = [], archive = [] } = Object.groupBy(found, ({ folder }) => folder);
  return { messages: inbox, archivedAlready: archive.map(messageId) };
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
    const { messages, copies, away } = pendingIn(workspace, own());
    return { messages: [...messages, ...copies], gaps: away };
  }
  const [{ root }, walk] = [workspace, walkOf(workspace, { onProgress })];
  requireRoot(workspace);
  const mailboxes = "tidy" in closing || closing.everywhere
    ? scan(root, walk).mailboxes
    : [readMailbox(root, own(), walk)];
  return aged(mailboxes, closing.olderThan, "tidy" in closing);
}

/** Archives some messages of one mailbox under one sync, and adds each to its part of the outcome. */
async function archiveBatch(
  workspace: Workspace,
  batch: Message[],
  { archived, lost }: Required<Pick<Closed, "archived" | "lost">>,
): Promise<void> {
  const { root } = workspace;
  const each = <T>(items: T[], step: (item: T) => void): void => {
    for (const item of items) {
      try {
        step(item);
      } catch (error) {
        workspace.warn(asCoordError(error));
      }
    }
  };
  using _lock = await lockMailbox(root, batch[0].mailbox);
  const moves: Move<Message>[] = [];
  each(batch, (message) => {
    const begun = beginMove(root, message, "archive");
    if (begun) moves.push(begun);
    else lost.push(message);
  });
  syncMoves(root, moves);
  for (const [isResumed, some] of Map.groupBy(moves, ({ isResumed }) => isResumed)) {
    const acts = some.map(({ source }) => source).filter(isDebt)
      .map((one): Act => ({ event: "closed", message: messageId(one), to: one.mailbox }));
    recordMoves(workspace, acts, isResumed);
  }
  each(moves, (begun) => {
    finishMove(root, begun);
    archived.push(begun.source);
  });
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
  const { messages, gaps } = candidates;
  warnOfGaps(workspace, gaps);
  if (await request.approve?.(candidates) === false) {
    return { ...candidates, lost: [], failures: 0 };
  }
  const [archived, lost]: Message[][] = [[], []];
  for (const mailbox of Map.groupBy(messages, ({ mailbox }) => mailbox).values()) {
    try {
      for (let start = 0; start < mailbox.length; start += BATCH) {
        request.onProgress?.(archived.length, messages.length);
        // Between two batches is where Ctrl-C takes effect.
        await sleep(0);
        await archiveBatch(workspace, mailbox.slice(start, start + BATCH), { archived, lost });
      }
    } catch (error) {
      workspace.warn(asCoordError(error));
    }
  }
  return {
    ...candidates,
    archived,
    lost,
    failures: messages.length - archived.length - lost.length,
  };
}
