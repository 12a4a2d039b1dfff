import { Away, FileError } from "../core/errors.ts";
import { statTarget } from "../core/files.ts";
import type { Message } from "./message.ts";
import { BROADCAST } from "./names.ts";
import type { Orders } from "./order_queue.ts";
import { ReadAhead } from "./read_ahead.ts";
import {
  FIRST_READ_BYTES,
  readFolder,
  type ReadOptions,
  type Skipped,
  unreadable,
} from "./read_folder.ts";
import { isClaimed } from "./root.ts";
import type { Presence, Retirement } from "./standing.ts";

/** One mailbox's pending mail. */
export interface Mailbox {
  /** As spelled on disk. */
  name: string;
  /** Whether a repository has opened it. */
  claimed: boolean;
  /** That repository's checkout, where its claim holds a path. */
  origin?: string;
  /** Whether that checkout is there. With one that is gone, the mailbox is as good as unclaimed. */
  checkout?: Presence;
  /** Present once it is retired. */
  retired?: Retirement;
  /** Its orders, if it has ever had any. */
  orders?: Orders;
  /** The inbox, in the order of the file names. */
  messages: Message[];
  /** A sync tool's conflict copies of them, if there are any. */
  copies?: Message[];
  /** Why the inbox could not be listed. `messages` is then empty, and means nothing. */
  unreadable?: string;
  /** What is missing from this picture: the whole inbox, or files that are away. */
  gaps?: Skipped[];
}

/** What every reading of the root takes. */
export interface ScanOptions {
  /** Milliseconds since the epoch. */
  now: number;
  /** Called before each mailbox is read. */
  onProgress?: (done: number, total: number) => void;
  /** Lets threads help with a large root. The call stays synchronous, and its result the same. */
  threads?: boolean;
}

export function readMailbox(root: string, name: string, options: ReadOptions): Mailbox {
  const inbox = readFolder(root, { mailbox: name, folder: "inbox" }, options);
  let claimed = false;
  try {
    if (name.includes("\ufffd") && !statTarget(`${root}/${name}`)) {
      throw new FileError("the mailbox's name is not UTF-8, so it cannot be opened", "rename it");
    }
    claimed = name !== BROADCAST && isClaimed(root, name);
  } catch (error) {
    // A claim that is only away still stands.
    claimed = error instanceof Away && !inbox.failure;
    if (claimed) inbox.away.push(unreadable(`${name}/.origin`, error));
    else inbox.failure ??= unreadable(`${name}/inbox`, error);
  }
  const { messages, copies, away, failure } = inbox;
  if (failure) return { name, claimed, messages: [], unreadable: failure.reason, gaps: [failure] };
  return {
    name,
    claimed,
    messages,
    ...copies.length > 0 && { copies },
    ...away.length > 0 && { gaps: away },
  };
}

/** One mailbox at a time, for callers that need not hold them all. */
export function* eachMailbox(
  root: string,
  names: string[],
  { now, onProgress, threads }: ScanOptions,
): Generator<Mailbox> {
  using ahead = new ReadAhead({
    root,
    mailboxes: names,
    folders: ["inbox"],
    bytes: FIRST_READ_BYTES,
  });
  for (const [at, name] of names.entries()) {
    onProgress?.(at, names.length);
    const mailbox = readMailbox(root, name, { now, fetched: ahead.take(at).inbox });
    if (threads) ahead.passed(at, mailbox.messages.length);
    yield mailbox;
  }
}
