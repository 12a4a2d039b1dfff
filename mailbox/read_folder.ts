import { decodeText } from "../core/decode.ts";
import {
  causeOf,
  DeadLink,
  FileError,
  isAbsent,
  remedyOf,
  UnavailableFile,
} from "../core/errors.ts";
import { evictedName, exists, listIfPresent, statIfPresent } from "../core/files.ts";
import { unknown } from "../core/measured.ts";
import { parseFrontMatter } from "./front_matter.ts";
import {
  type Address,
  isOrder,
  MAX_FRONT_MATTER_BYTES,
  type Message,
  relativePath,
} from "./message.ts";
import { ageOf, isMessageName, sameNameMark } from "./names.ts";
import type { Fetched } from "./read_ahead.ts";
import { setCopiesApart } from "./sync/copies.ts";
import { laterTwin } from "./sync/twins.ts";

/** A file or folder that could not be read or measured. */
export interface Skipped {
  /** Its path, relative to the root. */
  path: string;
  /** Why it was skipped. */
  reason: string;
  /** True if reading failed, as opposed to finding something malformed. */
  unreadable?: boolean;
  /** What to do about it. */
  remedy?: string;
  /** True if it lies behind a broken symbolic link. */
  dead_link?: boolean;
  /** True if it results from two machines acting at once. */
  collision?: boolean;
}

/** What one folder holds. */
export interface Listing {
  /** The messages, in the order of their file names. */
  messages: Message[];
  /** A sync tool's conflict copies of messages that the mailbox holds too. */
  copies: Message[];
  /**
   * The messages that are unavailable: behind a broken link, or evicted to iCloud. Nothing is known
   * of their content.
   */
  away: Skipped[];
  /** Files that may be mail, but are not named like it. Absent if there are none. */
  misnamed?: Skipped[];
  /** Orders that are also in a later folder, and count there. */
  leftovers?: Message[];
  /**
   * Why the folder could not be listed. The lists are then empty, although the folder may not be.
   */
  failure?: Skipped;
}

export interface ReadOptions {
  /** The current time. Without it, ages are unknown. */
  now?: number;
  /** A filter on file names. Files that it rejects are not opened. */
  wanted?: (address: Address, entry: Entry) => boolean;
  /** The folder's entries, if a thread has listed it already. */
  fetched?: Fetched[];
}

type Parsed = Pick<Message, "header" | "flaw" | "unreadable" | "remedy">;

// Enough for a typical front matter. It is small because each parsed value keeps the whole text
// that it was sliced from in memory.
export const FIRST_READ_BYTES = 256;
const UNOPENABLE: Parsed = { header: {}, flaw: "its name is not UTF-8, so it cannot be opened" };
const NO_AGE = unknown("it was not measured");
const buffer = new Uint8Array(MAX_FRONT_MATTER_BYTES + 1);
const firstRead = buffer.subarray(0, FIRST_READ_BYTES);

/** The report for a path that could not be read. */
export function unreadable(path: string, error: unknown): Skipped {
  const reason = error instanceof FileError
    ? error.message
    : `it cannot be read: ${causeOf(error)}`;
  const gap = { path, reason, unreadable: true, remedy: remedyOf(error) };
  return error instanceof DeadLink ? { ...gap, dead_link: true } : gap;
}

/** Reads a file in growing steps until the closing `---`, so that a large body costs nothing. */
function readFrontMatter(path: string): Parsed {
  const file = Deno.openSync(path);
  try {
    for (let filled = 0, wanted = FIRST_READ_BYTES;; wanted *= 8) {
      const read = file.readSync(filled === 0 ? firstRead : buffer.subarray(filled, wanted));
      filled += read ?? 0;
      const end = Math.min(filled, MAX_FRONT_MATTER_BYTES);
      const text = decodeText(end === FIRST_READ_BYTES ? firstRead : buffer.subarray(0, end));
      const parsed = parseFrontMatter(text, read === null);
      if (parsed !== undefined) return parsed;
      if (filled > MAX_FRONT_MATTER_BYTES) {
        return { header: {}, flaw: "its front matter does not end within 64 KiB" };
      }
    }
  } finally {
    file.close();
  }
}

/** Parses one file's front matter. Returns undefined if the file does not exist. */
function readEntry(path: string, { isFile: isKnownFile, start }: Entry): Parsed | undefined {
  const first = start && start.length > FIRST_READ_BYTES
    ? start.subarray(0, FIRST_READ_BYTES)
    : start;
  const parsed = first && parseFrontMatter(decodeText(first), false);
  if (parsed) return parsed;
  try {
    const isFile = isKnownFile || statIfPresent(path)?.isFile;
    if (isFile === undefined) return undefined;
    // Opening a FIFO would block until somebody writes to it.
    return isFile ? readFrontMatter(path) : { header: {}, flaw: "it is not a regular file" };
  } catch (error) {
    if (error instanceof UnavailableFile) throw error;
    if (isAbsent(error)) return undefined;
    const { reason, remedy } = unreadable(path, error);
    return { header: {}, flaw: reason, unreadable: true, remedy };
  }
}

function toMessage(
  { mailbox, folder, file, sentAs }: Address,
  reading: Parsed,
  now: number | undefined,
): Message {
  const { header, flaw, unreadable, remedy } = reading;
  const message: Message = {
    mailbox,
    folder,
    file,
    age: now === undefined ? NO_AGE : ageOf(file, now),
    header,
    flaw,
    unreadable,
  };
  if (unreadable) message.remedy = remedy;
  if (sentAs) message.sentAs = sentAs;
  return message;
}

/** A message's entry in a folder listing. */
export type Entry = Fetched & Pick<Address, "sentAs">;

/**
 * Applies a folder's marker files to its messages: iCloud's placeholders for evicted ones, and
 * coord's marks for renamed ones.
 */
function withMarks(messages: Entry[], entries: Fetched[]): Entry[] {
  const present = new Set(entries.map(({ name }) => name));
  const evicted = entries.flatMap(({ name }) => evictedName(name) ?? [])
    .filter((name) => isMessageName(name) && !present.has(name));
  for (const entry of messages.filter(({ name }) => present.has(sameNameMark(name)))) {
    entry.sentAs = entry.name.replace(/-\d+\.md$/, ".md");
  }
  return [...messages, ...evicted.map((name) => ({ name, isFile: false }))];
}

/**
 * The entries of a folder's messages, with evicted ones under their real names. Empty if the folder
 * does not exist.
 */
export function listMessages(path: string, entries: Fetched[] = listIfPresent(path)): Entry[] {
  const messages = entries.filter(({ name }) => isMessageName(name));
  return messages.length === entries.length ? messages : withMarks(messages, entries);
}

/**
 * A file that could not be opened but is still listed has a name that is not UTF-8. This returns
 * those files, as flawed messages.
 */
function unopenable(path: string, notFound: Address[], now: number | undefined): Message[] {
  const listed = new Set(listMessages(path).map(({ name }) => name));
  return notFound.filter(({ file }) => listed.has(file)).map((address) =>
    toMessage(address, UNOPENABLE, now)
  );
}

// What editors, sync tools and file managers leave beside a file.
const LITTER = /^[.#~]|~$|\.(tmp|swp|bak|orig|part)$|^(Thumbs\.db|desktop\.ini|Icon\r)$/i;

function misnamedIn(mailbox: string, entries: Fetched[]): Skipped[] {
  return entries.filter(({ name, isFile }) => isFile && !isMessageName(name) && !LITTER.test(name))
    .map(({ name }) => ({
      path: `${mailbox}/inbox/${name}`,
      reason: "nobody reads it until it is renamed to end in .md",
    }));
}

/** Reads the front matter of each message in one folder of a mailbox. */
export function readFolder(
  root: string,
  { mailbox, folder }: Omit<Address, "file">,
  { now, wanted, fetched }: ReadOptions,
): Listing {
  const path = `${root}/${mailbox}/${folder}`;
  const messages: Message[] = [];
  const away: Skipped[] = [];
  const notFound: Address[] = [];
  try {
    const entries = fetched ?? listIfPresent(path);
    const listed = listMessages(path, entries);
    for (const entry of listed) {
      const { name: file, sentAs } = entry;
      const address = { mailbox, folder, file, sentAs };
      if (wanted && !wanted(address, entry)) continue;
      try {
        const reading = readEntry(`${path}/${file}`, entry);
        if (reading) messages.push(toMessage(address, reading, now));
        else notFound.push(address);
      } catch (error) {
        away.push(unreadable(relativePath(address), error));
      }
    }
    if (notFound.length > 0) messages.push(...unopenable(path, notFound, now));
    messages.sort(byName);
    const misnamed = folder === "inbox" && listed.length !== entries.length
      ? misnamedIn(mailbox, entries)
      : [];
    if (!isOrder({ folder })) {
      return { ...setCopiesApart(root, messages), away, ...misnamed.length > 0 && { misnamed } };
    }
    const { own = [], leftovers } = Object.groupBy(
      messages,
      (order) => laterTwin(root, order) ? "leftovers" : "own",
    );
    return { ...setCopiesApart(root, own), away, leftovers };
  } catch (error) {
    return {
      messages: [],
      copies: [],
      away: [],
      failure: unreadable(`${mailbox}/${folder}`, error),
    };
  }
}

/**
 * Reads a mailbox's inbox. If the mailbox's name is not UTF-8, that is a failure, and not an empty
 * inbox.
 */
export function inboxOf(root: string, mailbox: string, options: ReadOptions): Listing {
  const inbox = readFolder(root, { mailbox, folder: "inbox" }, options);
  if (mailbox.includes("\ufffd") && !exists(`${root}/${mailbox}`)) {
    const error = new FileError(
      "the mailbox's name is not UTF-8, so it cannot be opened",
      "rename it",
    );
    inbox.failure ??= unreadable(`${mailbox}/inbox`, error);
  }
  return inbox;
}

export function byName(a: Address, b: Address): number {
  return a.file < b.file ? -1 : 1;
}
