import { atLeast, largestFirst } from "../core/measured.ts";
import type { Message } from "../mailbox/message.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { type Mailbox, skippedIn } from "../mailbox/scan.ts";

export interface Aged {
  /** The oldest first. Each has a measured age. */
  candidates: Message[];
  /** Messages that would qualify but for an age that is unknown, or that cannot be read. */
  unmeasurable: number;
  /** The inboxes and files that could not be read. */
  unreadable: Skipped[];
}

/** The selection of `tidy` and `done --older-than`. An unknown age is no match, and no error. */
export function selectAged(
  mailboxes: Mailbox[],
  olderThan: number,
  qualifies: (message: Message, mailbox: Mailbox) => boolean = () => true,
): Aged {
  const qualified = mailboxes.flatMap((mailbox) =>
    mailbox.messages.filter((message) => message.unreadable || qualifies(message, mailbox))
  );
  const measured = qualified.filter(({ age, unreadable }) => age.known && !unreadable);
  return {
    candidates: measured.filter(({ age }) => atLeast(age, olderThan))
      .sort((a, b) => largestFirst(a.age, b.age)),
    unmeasurable: qualified.length - measured.length,
    unreadable: mailboxes.flatMap(skippedIn).filter(({ unreadable }) => unreadable),
  };
}
