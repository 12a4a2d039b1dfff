import { causeOf } from "../core/errors.ts";
import { inert, revealed } from "../core/escape.ts";
import { type Excerpt, readExcerpt } from "../core/files.ts";
import { known, largestFirst, type Measured, unknown } from "../core/measured.ts";
import { parseDate } from "../core/time.ts";
import { shortened } from "../core/words.ts";
import { type Header, parseFrontMatter } from "./front_matter.ts";
import { isBroadcast } from "./kinds.ts";

export const MAX_FRONT_MATTER_BYTES = 64 * 1024;
export const MAX_BODY_BYTES = 1024 * 1024;
export const MAX_MESSAGE_BYTES = MAX_FRONT_MATTER_BYTES + MAX_BODY_BYTES;

/** The folders of a mailbox that hold messages. */
export type Folder = "inbox" | "archive" | "orders" | "orders/claimed" | "orders/archive";

/** Where a message lies under the root. */
export interface Address {
  /** The mailbox, as spelled on disk; `_broadcast` for a broadcast. */
  mailbox: string;
  /** The folder within the mailbox. */
  folder: Folder;
  /** The file name. */
  file: string;
  /**
   * The message's original file name, if it was renamed because that name was taken in this folder.
   * Its id comes from the original name.
   */
  sentAs?: string;
}

/** A message's name and front matter. The body stays on disk. */
export interface Message extends Address {
  /** Milliseconds since the time in its file name. */
  age: Measured<number>;
  /** The parsed front matter. */
  header: Header;
  /**
   * Why the header cannot be trusted. A flawed message counts as debt, gets no draft, and is
   * reported.
   */
  flaw?: string;
  /** True if the flaw is that the file could not be read. The scan is then incomplete. */
  unreadable?: boolean;
  /** What to do about such a failure. */
  remedy?: string;
  /** The file of which this is a sync tool's conflict copy. A copy is never owed. */
  copyOf?: string;
  /**
   * True if a sync tool has also left this message, with the same name and bytes, in the archive.
   */
  isArchivedToo?: boolean;
}

/** What a message is: "debt" expects a reply, and the other kinds do not. */
export type Kind = "debt" | "answer" | "acknowledgement" | "notice";

export function relativePath({ mailbox, folder, file }: Address): string {
  return `${mailbox}/${folder}/${file}`;
}

export function pathOf(root: string, address: Address): string {
  return `${root}/${relativePath(address)}`;
}

/** Whether a message is an order, which asks for work rather than for an answer. */
export function isOrder({ folder }: Pick<Address, "folder">): boolean {
  return folder.startsWith("orders");
}

/** A message is debt unless a front matter that can be trusted says `reply-expected: no`. */
export function isDebt({ header, flaw }: Message): boolean {
  return flaw !== undefined || header.replyExpected !== "no";
}

/** Whether a program sent the message by itself, as its `auto-submitted` header says. */
export function isAutomatic({ header }: Message): boolean {
  return header.autoSubmitted !== undefined && header.autoSubmitted !== "no";
}

/**
 * Whether its header calls it a follow-up. A message without that header can be one too, which
 * `questions/` decides.
 */
export function saysFollowUp(message: Message): boolean {
  return message.header.followUp === "yes" && !isDebt(message);
}

/** Whether a message is an interim reply, after which the question is still owed. */
export function isInterim({ header }: Message): boolean {
  return header.keepOpen === "yes";
}

/** The deadline in a message's own header. Undefined if it has none. */
export function deadlineOf(
  { header: { due } }: Pick<Message, "header">,
): Measured<number> | undefined {
  if (due === undefined) return undefined;
  const time = parseDate(due);
  return time === undefined || Number.isNaN(time)
    ? unknown(`its "due" is not one time such as 2027-01-05T09:00:00Z`)
    : known(time);
}

/**
 * That deadline in milliseconds since the epoch. Undefined if there is none, or it cannot be
 * parsed.
 */
export function dueTimeOf(message: Pick<Message, "header">): number | undefined {
  const deadline = deadlineOf(message);
  return deadline?.known ? deadline.value : undefined;
}

/** The number of the option that an answer picks, if it picks one. */
export function choiceOf({ header: { choice = "" } }: Pick<Message, "header">): number | undefined {
  return /^[1-9]$/.test(choice) ? Number(choice) : undefined;
}

/**
 * Whether a message asks for an answer, in any folder. `questions/` decides whether the answer is
 * still owed.
 */
export function isQuestion(message: Message): boolean {
  return isDebt(message) && !isOrder(message) && !message.copyOf &&
    !isBroadcast(message);
}

/** Whether a message is a question or an order. Each of those starts a thread. */
export function isRequest(message: Message): boolean {
  return isQuestion(message) || isOrder(message);
}

/** Whether a message is in an inbox or an order queue, and so not archived. */
export function isPending({ folder }: Pick<Address, "folder">): boolean {
  return !folder.endsWith("archive");
}

export function archiveOf(message: Pick<Address, "folder">): Folder {
  return isOrder(message) ? "orders/archive" : "archive";
}

/** Classifies a message as debt, an answer, an acknowledgement or a notice. */
export function kindOf(message: Message): Kind {
  if (isDebt(message)) return "debt";
  const { autoSubmitted, inReplyTo, subject } = message.header;
  if (autoSubmitted === "auto-replied") return "acknowledgement";
  // The older shell scripts mark a reply only by "Re:" in its subject.
  return inReplyTo !== undefined || /^re:/i.test(subject ?? "") ? "answer" : "notice";
}

/** What a message is to its reader, as far as its header tells. */
export function roleOf(message: Message): string {
  if (isBroadcast(message)) return "broadcast";
  if (message.copyOf) return "conflict copy";
  if (isOrder(message)) return "order";
  if (saysFollowUp(message)) return "follow-up";
  if (isInterim(message) && !isDebt(message)) return "interim reply";
  return kindOf(message) === "debt" ? "reply expected" : kindOf(message);
}

/**
 * How many replies come before a message in its chain. A limit on that stops loops of automatic
 * replies.
 */
export function hopOf({ header: { hop = "0" } }: Message): Measured<number> {
  return /^\d{1,9}$/.test(hop) ? known(Number(hop)) : unknown(`its "hop" is not a whole number`);
}

/**
 * Reads a message's body from the first `limit` bytes of its file. The default covers the largest
 * message that `send` allows.
 */
export function readBody(
  root: string,
  address: Address,
  limit: number = MAX_MESSAGE_BYTES,
): Measured<Excerpt> {
  try {
    const excerpt = readExcerpt(pathOf(root, address), limit);
    if (excerpt === undefined) return unknown("it was moved meanwhile, or its name is not UTF-8");
    const { bodyStart } = parseFrontMatter(excerpt.text);
    return known({ ...excerpt, text: excerpt.text.slice(bodyStart) });
  } catch (error) {
    return unknown(causeOf(error));
  }
}

/**
 * The sortable prefix of a file name: its time, and the part that orders it within that second. A
 * forwarded copy keeps this prefix.
 */
export function placeInOrder(file: string): string {
  return file.match(/^\d{8}T\d{6}Z(-\w{1,24}\b|(?=-))/)?.[0].concat("-") ?? "";
}

/**
 * A comparator that sorts messages in the order sent, by their file names. Undated ones come last.
 */
export function inOrderSent(a: Message, b: Message): number {
  const byAge = largestFirst(a.age, b.age);
  if (byAge !== 0) return byAge;
  const isSamePlace = placeInOrder(a.file) === placeInOrder(b.file);
  const byHop = isSamePlace && Number(a.header.hop ?? 0) - Number(b.header.hop ?? 0);
  return byHop || Number(a.file > b.file) - Number(a.file < b.file);
}

/** The reverse of `inOrderSent`, except that undated messages still come last. */
export function latestFirst(a: Message, b: Message): number {
  return a.age.known && b.age.known ? inOrderSent(b, a) : inOrderSent(a, b);
}

/** `main at 3ed748a5`. */
export function sourceText({ branch, commit = "" }: Pick<Header, "branch" | "commit">): string {
  const hash = commit.slice(0, 8);
  return branch === undefined || branch === hash
    ? `commit ${hash}`
    : `${shortened(branch, 60)} at ${hash}`;
}

/** The header lines that a reader is shown, escaped. All of them are only the sender's claims. */
export function headerLines(header: Header): string[] {
  const { from = "", draftedBy, edited, subject = "", commit, inReplyTo, followUp } = header;
  return [
    `from: ${from}`,
    draftedBy && `drafted-by: ${draftedBy}${edited === "yes" ? ", and edited by a person" : ""}`,
    commit && inReplyTo && !followUp && `source: ${sourceText(header)}`,
    `subject: ${subject}`,
  ].flatMap((line) => line ? inert(line) : []);
}

/**
 * A line for each option. Invisible characters are spelled out, since the person chooses by what
 * they see.
 */
export function optionLines({ options = [] }: Pick<Header, "options">): string[] {
  return options.map((option, i) => revealed(`option ${i + 1}: ${option}`));
}
