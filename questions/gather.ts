// Reading the mailboxes that some threads pass through, and no others.
import { orNull } from "../core/measured.ts";
import { DAY } from "../core/time.ts";
import { type History, type HistoryQuery, joinHistories, readHistory } from "../mailbox/history.ts";
import { type Address, isPending, type Message } from "../mailbox/message.ts";
import { hasStamp, type MailboxNames, sentAt, stampOf } from "../mailbox/names.ts";
import { lineOfSuccessors } from "../mailbox/retirement.ts";
import { Conversations } from "./conversations.ts";

/**
 * The mailboxes to which the answers to a sender's questions have gone: its own, and its
 * successors'.
 */
export function answerMailboxes(root: string, sender: string | undefined): string[] {
  if (sender === undefined) return [];
  try {
    return lineOfSuccessors(root, sender);
  } catch {
    // Reading that mailbox reports the fault.
    return [sender];
  }
}

export interface GatherQuery extends Pick<HistoryQuery, "now" | "folders" | "wanted"> {
  names: MailboxNames;
  /** The mailboxes to which a message was forwarded. */
  forwardedTo?(message: Message): string[];
}

/** Reads each mailbox that holds or has sent a message linked with one of `seeds`. */
export function gather(root: string, seeds: Message[], query: GatherQuery): History {
  const { names } = query;
  const read = new Map<string, History>();
  while (true) {
    const history = joinHistories([...read.values()]);
    const members = new Conversations(history.messages, names).linkedTo(seeds);
    const senders = new Set(members.map(({ header }) => names.find(header.from)));
    const further = new Set(
      [
        ...members.flatMap((one) => [
          one.mailbox,
          names.find(one.header.forwardedFrom),
          names.find(one.header.onBehalfOf),
          ...query.forwardedTo?.(one) ?? [],
        ]),
        ...[...senders].flatMap((sender) => answerMailboxes(root, sender)),
      ].filter((name) => name !== undefined).filter((name) => !read.has(name)),
    );
    if (further.size === 0) return history;
    for (const name of further) read.set(name, readHistory(root, { ...query, mailboxes: [name] }));
  }
}

/**
 * A filter for what may descend from some messages: all pending mail, and archived mail that is no
 * older.
 */
export function notOlderThan(messages: Message[], now: number): (address: Address) => boolean {
  const time = messages.map(({ file }) => orNull(sentAt(file)) ?? 0)
    .reduce((a, b) => Math.min(a, b), now);
  // A day is allowed for a clock that is behind.
  const earliest = time > DAY ? stampOf(time - DAY) : "";
  return (address) => isPending(address) || address.file >= earliest || !hasStamp(address.file);
}
