// What a session's start reads of a root: its own mail whole, and of the others only who owes what.
import type { Measured } from "../core/measured.ts";
import { unreadableAmong } from "../mailbox/gaps.ts";
import { BROADCAST } from "../mailbox/kinds.ts";
import { isDebt, type Message } from "../mailbox/message.ts";
import { ageOf, type MailboxNames } from "../mailbox/names.ts";
import { inboxOf, type Listing, type ReadOptions } from "../mailbox/read_folder.ts";

/** Another mailbox that owes replies. */
export interface Debtor {
  name: string;
  debt: number;
  /** How many of them it owes to this mailbox. */
  owedHere: number;
  /** The age of the first of those. */
  waited: Measured<number>;
}

export interface Survey {
  root: string;
  names: MailboxNames;
  own: Message[];
  /** All of them, seen or not. */
  broadcasts: Listing;
  others: Debtor[];
  /** How many folders and files could not be read. */
  unreadable: number;
}

/** Without a mailbox, every one is among the others. */
export function survey(
  root: string,
  { names, mailbox, now }: { names: MailboxNames; mailbox?: string; now: number },
): Survey {
  let unreadable = 0;
  const read = (name: string, options: ReadOptions): Listing => {
    const inbox = inboxOf(root, name, options);
    unreadable += (inbox.failure ? 1 : inbox.away.length) + unreadableAmong(inbox.messages).length;
    return inbox;
  };
  const own = mailbox !== undefined && names.all.includes(mailbox)
    ? read(mailbox, { now }).messages
    : [];
  const others = names.all.filter((name) => name !== mailbox).map((name): Debtor => {
    const debt = read(name, {}).messages.filter(isDebt);
    const here = debt.filter(({ header }) => names.same(header.from, mailbox));
    return {
      name,
      debt: debt.length,
      owedHere: here.length,
      waited: ageOf(here[0]?.file ?? "", now),
    };
  }).filter(({ debt }) => debt > 0);
  const broadcasts = read(BROADCAST, { now });
  return { root, names, own, broadcasts, others, unreadable };
}
