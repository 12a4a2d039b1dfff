import { asCoordError, type CoordError } from "../core/errors.ts";
import { orNull } from "../core/measured.ts";
import { SECOND } from "../core/time.ts";
import { gapError, skippedCopy } from "../mailbox/gaps.ts";
import { type Kind, kindOf, type Message } from "../mailbox/message.ts";
import { BROADCAST, type MailboxNames } from "../mailbox/names.ts";
import { readOrders } from "../mailbox/order_queue.ts";
import { type Listing, readFolder } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import { readSeen, seenLine } from "../mailbox/seen.ts";
import { claimMailbox } from "../mailbox/write/claim.ts";
import { markSeen } from "../mailbox/write/mark_seen.ts";
import { lockMailbox, move } from "../mailbox/write/move.ts";
import { warnOfGaps, type Workspace } from "../state/workspace.ts";
import { type Acting, type Actor, identify } from "./actor.ts";

const READING_ORDER: Kind[] = ["debt", "answer", "acknowledgement", "notice"];

export interface Inbox {
  acting: Acting;
  /** In reading order. */
  messages: Message[];
  /** Those not yet seen; undefined when they cannot be told. */
  broadcasts?: Message[];
  /** Undefined when they cannot be counted. */
  pendingOrders?: number;
  /** False when some of the mail could not be read. */
  complete: boolean;
}

/** One inbox's messages. One that cannot be listed is an error, never empty. */
export function pendingIn({ root, clock }: Workspace, mailbox: string): Listing {
  const inbox = readFolder(root, { mailbox, folder: "inbox" }, { now: clock() });
  if (inbox.failure) throw gapError(inbox.failure);
  return inbox;
}

/** Debt first, and within each kind the oldest first. */
export function inReadingOrder(messages: Message[]): Message[] {
  const rank = (message: Message): number => READING_ORDER.indexOf(kindOf(message));
  return messages.toSorted((a, b) => rank(a) - rank(b));
}

/** Of some broadcasts, those of others that a mailbox has not been shown. */
export function unseenAmong(
  broadcasts: Message[],
  { root, names, mailbox }: { root: string; names: MailboxNames; mailbox: string },
): Message[] {
  const seen = readSeen(root, mailbox);
  return broadcasts.filter(({ file, header }) =>
    !seen.has(seenLine(file)) && !names.same(header.from, mailbox)
  );
}

export function unseenBroadcasts(workspace: Workspace, mailbox: string): Listing {
  const [{ root }, { messages, away }] = [workspace, pendingIn(workspace, BROADCAST)];
  return {
    messages: unseenAmong(messages, { root, names: readNames(root), mailbox }),
    copies: [],
    away,
  };
}

/** The actor's mail. It changes nothing. */
export function readInbox(workspace: Workspace, actor: Actor): Inbox {
  const acting = identify(workspace, actor);
  const { messages, copies, away } = pendingIn(workspace, acting.mailbox);
  let broadcasts: Listing | undefined;
  try {
    broadcasts = unseenBroadcasts(workspace, acting.mailbox);
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    workspace.warn({ problem: `broadcasts are left out: ${problem}`, remedy });
  }
  const gaps = [...away, ...broadcasts?.away ?? []];
  warnOfGaps(workspace, [...gaps, ...copies.map(skippedCopy)]);
  return {
    acting,
    messages: inReadingOrder(messages),
    broadcasts: broadcasts?.messages,
    pendingOrders: orNull(readOrders(workspace.root, acting.mailbox, workspace.clock()))?.pending
      .length,
    complete: broadcasts !== undefined && gaps.length === 0 &&
      ![...messages, ...broadcasts.messages].some(({ unreadable }) => unreadable),
  };
}

/**
 * Hands a mailbox its mail: claims it, then lets `show` write the mail out, then marks seen the
 * broadcasts and archives the acknowledgements that `show` says it wrote whole.
 */
export async function receive(
  { root }: Workspace,
  { mailbox, repository, rival }: Acting,
  show: (claimFailure?: CoordError) => Message[],
): Promise<void> {
  if (rival !== undefined) return void show();
  let claimFailure: CoordError | undefined;
  try {
    if (repository) claimMailbox(root, repository);
  } catch (thrown) {
    claimFailure = asCoordError(thrown);
  }
  const shown = show(claimFailure);
  if (claimFailure) throw claimFailure;
  const broadcasts = shown.filter((message) => message.mailbox === BROADCAST);
  await markSeen(root, mailbox, broadcasts.map(({ file }) => file));
  const read = shown.filter((one) => one.mailbox === mailbox && kindOf(one) === "acknowledgement");
  if (read.length === 0) return;
  using _lock = await lockMailbox(root, mailbox, 5 * SECOND);
  for (const message of read) move(root, message, "archive");
}
