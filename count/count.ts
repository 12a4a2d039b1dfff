import { DAY } from "../core/time.ts";
import { eachMailbox, type ScanOptions } from "../mailbox/inboxes.ts";
import { isDebt, type Message, relativePath } from "../mailbox/message.ts";
import { ageOf, hasStamp } from "../mailbox/names.ts";
import { byName, type Skipped } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";

/** The pending mail of one mailbox. */
export interface MailboxCount {
  /** The mailbox's name, as spelled on disk. */
  name: string;
  /** The number of messages in the inbox. */
  pending: number;
  /** How many of those expect a reply. */
  debt: number;
  /** Whether a repository has claimed the mailbox. */
  claimed: boolean;
  /**
   * The age of the oldest dated message, in whole days. Null if there is none, or its date is
   * invalid.
   */
  oldest_days: number | null;
}

/** The result of {@link count}. */
export interface Count {
  /** The mailboxes that hold mail, in the order of a shell's glob. */
  mailboxes: MailboxCount[];
  /**
   * The inboxes that could not be listed, and the files that are unavailable. The counts do not
   * include them.
   */
  uncounted: Skipped[];
  /** Messages that count as debt because their front matter cannot be read or trusted. */
  flawed: Skipped[];
}

/** The options of {@link count}. */
export interface CountOptions extends ScanOptions {
  /** A mailbox to leave out. */
  exclude?: string;
}

function oldestDays(messages: Message[], now: number): number | null {
  const age = ageOf(messages.find(({ file }) => hasStamp(file))?.file ?? "", now);
  return age.known ? Math.floor(age.value / DAY) : null;
}

/** Counts pending mail and debt per mailbox. It changes nothing. */
export function count(root: string, { now, exclude, ...walk }: CountOptions): Count {
  const result: Count = { mailboxes: [], uncounted: [], flawed: [] };
  const names = readNames(root);
  const counted = names.all.filter((name) => !names.same(name, exclude));
  for (const mailbox of eachMailbox(root, counted, walk)) {
    const { name, claimed, copies, gaps = [] } = mailbox;
    // The older coord-count.sh counts a sync tool's conflict copy like any other file, so
    // this does too.
    const messages = copies ? mailbox.messages.concat(copies).sort(byName) : mailbox.messages;
    result.uncounted.push(...gaps);
    if (messages.length === 0) continue;
    for (const message of messages) {
      if (message.flaw) result.flawed.push({ path: relativePath(message), reason: message.flaw });
    }
    result.mailboxes.push({
      name,
      pending: messages.length,
      debt: messages.filter(isDebt).length,
      // An unavailable `.origin` counts as unclaimed, as it does for coord-count.sh.
      claimed: claimed && !gaps.some(({ path }) => path === `${name}/.origin`),
      oldest_days: oldestDays(messages, now),
    });
  }
  return result;
}
