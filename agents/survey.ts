// What a session's start reads of a root: its own mail whole, and of the others only who owes what.
import type { Measured } from "../core/measured.ts";
import { unreadAmong } from "../mailbox/gaps.ts";
import { isDebt, type Message } from "../mailbox/message.ts";
import { ageOf, BROADCAST, type MailboxNames } from "../mailbox/names.ts";
import { inboxOf, type ReadOptions } from "../mailbox/read_folder.ts";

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
  broadcasts: Message[];
  others: Debtor[];
  /** How many folders and files could not be read. */
  unread: number;
}

/** Without a mailbox, every one is among the others. */
export function survey(
  root: string,
  { names, mailbox, now }: { names: MailboxNames; mailbox?: string; now: number },
): Survey {
  let unread = 0;
  const read = (name: string, options: ReadOptions): Message[] => {
    const { messages, away, failure } = inboxOf(root, name, options);
    unread += (failure ? 1 : away.length) + unreadAmong(messages).length;
    return messages;
  };
  const own = mailbox !== undefined && names.all.includes(mailbox) ? read(mailbox, { now }) : [];
  const others = names.all.filter((name) => name !== mailbox).map((name): Debtor => {
    const debt = read(name, {}).filter(isDebt);
    const here = debt.filter(({ header }) => names.same(header.from, mailbox));
    return {
      name,
      debt: debt.length,
      owedHere: here.length,
      waited: ageOf(here[0]?.file ?? "", now),
    };
  }).filter(({ debt }) => debt > 0);
  const broadcasts = read(BROADCAST, { now });
  return { root, names, own, broadcasts, others, unread };
}
