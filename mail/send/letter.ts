import { type CoordError, failure, usageError } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { wholeHash } from "../../core/hash.ts";
import { isoTime, MINUTE } from "../../core/time.ts";
import { firstCharacters } from "../../core/words.ts";
import { MOST_OPTIONS, type WrittenAt } from "../../mailbox/front_matter.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, mailboxTitle } from "../../mailbox/kinds.ts";
import { type Address, hopOf, MAX_BODY_BYTES, type Message } from "../../mailbox/message.ts";
import { type Fields, renderMessage } from "../../mailbox/render.ts";
import { addressName } from "../../mailbox/root.ts";
import { deliver, newFileName } from "../../mailbox/write/deliver.ts";
import { record, recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { commitsBefore } from "../landing/written_at.ts";
import { requirePerson } from "../who/rights.ts";
import { warnIfUnattended } from "./addressee.ts";

const LONGEST_OPTION = 200;

const MAX_SUBJECT_LENGTH = 1000;
// The subject's limit counts characters, which can have any number of bytes. This is below the
// front matter's limit, to leave room for the keys that a forward adds.
const MAX_HEADER_BYTES = 60 * 1024;

/**
 * A body, or a function that reads it. A sender calls the function late, after the checks that need
 * no lock, so that nobody types in vain.
 */
export type Body = string | (() => Promise<string>);

/** What a question can have besides its text. */
export interface Asking {
  /** In milliseconds since the epoch. */
  due?: number;
  options?: string[];
}

/** A message to be sent. Both names are as they are spelled on disk. */
export interface Letter extends Asking {
  from: string;
  to: string;
  subject: string;
  body: string;
  replyExpected: boolean;
  inReplyTo?: string;
  hop?: string;
  followUp?: boolean;
  /** The mailbox that holds the question, if another answers it. */
  onBehalfOf?: string;
  isOrder?: boolean;
  /** The number of the option that it picks. */
  choice?: number;
  keepOpen?: boolean;
  /**
   * Whether a person writes it at a terminal. The log then records its hash, which confirms that.
   */
  inPerson?: boolean;
  /** The ids and hashes of the messages that the person saw before saying yes. */
  shown?: string;
  /** The file name to use, if the letter's id has been printed already. */
  file?: string;
  writtenAt?: WrittenAt;
  /** Further keys for its front matter. */
  notes?: Fields;
}

/** Only a repeat within this time is taken for a retry. */
const RETRY_WITHIN = 10 * MINUTE;

/** Whether a message is new enough for a repeat of it to count as a retry. */
export function isRecent({ age }: Message): boolean {
  return age.known && age.value <= RETRY_WITHIN;
}

export function textOfBody(body: Body): string | Promise<string> {
  return typeof body === "string" ? body : body();
}

function checkSubject(subject: string): void {
  if (firstCharacters(subject, MAX_SUBJECT_LENGTH) === subject) return;
  throw usageError(
    `the subject is over ${MAX_SUBJECT_LENGTH} characters`,
    "move the rest to the body",
  );
}

function bytesIn(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** Refuses options past a limit, and options on a message that asks for nothing. */
export function checkOptions(
  { options = [], replyExpected }: Pick<Letter, "options" | "replyExpected">,
): void {
  if (options.length > MOST_OPTIONS) {
    throw usageError(
      `there are over ${MOST_OPTIONS} options`,
      "leave some out; the answer can be free text too",
    );
  }
  if (options.some((option) => option.trim() === "")) {
    throw usageError("an option is empty", "leave it out");
  }
  if (
    options.some((option) => [...option.slice(0, 2 * LONGEST_OPTION + 1)].length > LONGEST_OPTION)
  ) {
    throw usageError(`an option is over ${LONGEST_OPTION} characters`, "move the rest to the body");
  }
  if (options.length > 0 && !replyExpected) {
    throw usageError("only a question can have options", "leave them out, or ask anew");
  }
}

/** The error for a deadline on a message that expects no reply. */
export function needlessDeadline(): CoordError {
  return usageError("only a question, an order or a follow-up can have a deadline", "leave it out");
}

export function bodyTooLarge(): CoordError {
  return usageError("the body is over 1 MiB", "put it in a file, and send the file's path");
}

/**
 * Records in the state that the person wrote a message. This is done before the delivery, so that
 * no reader finds the message unconfirmed.
 */
function vouchFor(
  workspace: Workspace,
  address: Address,
  { from, shown, isOrder }: Letter,
  text: string,
): void {
  requirePerson(workspace, "as the person");
  if (shown === undefined) throw failure("nothing was sent, since the person has not said yes", "");
  const message = messageId(address);
  const hash = wholeHash(text);
  const to = address.mailbox;
  const started = isOrder ? commitsBefore(workspace, to) : undefined;
  record(workspace, [{ event: "confirmed", message, from, to, hash, shown, started }]);
}

/** The text of a letter's file. It throws if the letter exceeds a limit. */
export function renderLetter(root: string, letter: Letter, now: number): string {
  const { from, to, subject, body, replyExpected, inReplyTo, hop } = letter;
  if (bytesIn(body) > MAX_BODY_BYTES) throw bodyTooLarge();
  if (body.includes("\0")) throw usageError("the body is not text", "send the file's path instead");
  checkSubject(subject);
  checkOptions(letter);
  const { due, options = [], choice, keepOpen } = letter;
  const fields = {
    from: addressName(root, from),
    to: addressName(root, to),
    subject: subject.trim(),
    date: isoTime(now),
    "reply-expected": replyExpected ? "yes" : "no",
    "in-reply-to": inReplyTo,
    hop,
    "follow-up": letter.followUp ? "yes" : undefined,
    "on-behalf-of": letter.onBehalfOf,
    due: due === undefined ? undefined : isoTime(due),
    ...Object.fromEntries(options.map((option, i) => [`option-${i + 1}`, option.trim()])),
    choice: choice?.toString(),
    "keep-open": keepOpen ? "yes" : undefined,
    ...letter.writtenAt,
    ...letter.notes,
  };
  if (bytesIn(renderMessage(fields, "")) > MAX_HEADER_BYTES) {
    throw usageError("the subject and the options are over 60 KiB", "move the rest to the body");
  }
  return renderMessage(fields, body);
}

export function addressOf({ from, to, isOrder, file }: Letter, now: number): Address {
  return {
    mailbox: to,
    folder: isOrder ? "orders" : "inbox",
    file: file ?? newFileName(now, from),
  };
}

/**
 * Delivers a letter, or throws and delivers none. What goes wrong afterwards is a warning. The
 * caller locks the mail.
 */
export function post(workspace: Workspace, letter: Letter): Address {
  const { from, to, body } = letter;
  const now = workspace.clock();
  const address = addressOf(letter, now);
  const text = renderLetter(workspace.root, letter, now);
  if (letter.inPerson || from === HUMAN) vouchFor(workspace, address, letter, text);
  deliver(workspace, address, text);
  if (workspace.agentMarker) {
    const message = messageId(address);
    recordDone(workspace, `${message} was delivered`, [{ event: "sent", message, from, to }]);
  }
  if (body.trim() === "" && !letter.options?.length && !(letter.followUp && letter.due)) {
    workspace.warn({
      problem: "sent with an empty body",
      remedy: `"coord retract ${messageId(address)}" takes it back`,
    });
  }
  if (to === from) {
    workspace.warn({
      problem: `sent from ${mailboxTitle(from)} to itself`,
      remedy: `"coord retract" takes it back`,
    });
  } else warnIfUnattended(workspace, to, "sent");
  return address;
}

/** The keys that tie a new message to an earlier one. */
export function replyKeys(original: Message): Pick<Letter, "subject" | "inReplyTo" | "hop"> {
  const asked = original.header.subject ?? "your message";
  const hop = hopOf(original);
  const subject = firstCharacters(/^re:/i.test(asked) ? asked : `Re: ${asked}`, MAX_SUBJECT_LENGTH);
  return {
    // A huge subject is cut, so that the header has room for options and a draft's keys.
    subject: bytesIn(inert(subject)) > MAX_HEADER_BYTES / 2
      ? subject.slice(0, MAX_SUBJECT_LENGTH).toWellFormed()
      : subject,
    inReplyTo: messageId(original),
    // An invalid hop count stays invalid, since starting again from 0 would let a loop of automatic
    // replies go on.
    hop: hop.known ? String(hop.value + 1) : "unknown",
  };
}
