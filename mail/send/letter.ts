import { type CoordError, despite, usageError } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { isoTime } from "../../core/time.ts";
import { firstCharacters } from "../../core/words.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxKind } from "../../mailbox/kinds.ts";
import { type Address, hopOf, MAX_BODY_BYTES, type Message } from "../../mailbox/message.ts";
import { goneRemedy, presenceOf } from "../../mailbox/presence.ts";
import { type Fields, renderMessage } from "../../mailbox/render.ts";
import { livingSuccessor, readRetirement, retiredError } from "../../mailbox/retirement.ts";
import { hasOrigin, originPath, readNames } from "../../mailbox/root.ts";
import { deliver, newFileName } from "../../mailbox/write/deliver.ts";
import type { Act } from "../../state/log.ts";
import type { Workspace } from "../../state/workspace.ts";
import { recordMoves } from "../record_moves.ts";
import { mailboxName } from "../who/actor.ts";
import { existingMailbox } from "../who/identify.ts";

const MAX_SUBJECT_LENGTH = 1000;
// One character can be any number of marks, and the front matter must stay within its limit.
const MAX_SUBJECT_BYTES = 60 * 1024;

/** A body, or the way to get one. It is asked for last, so that nobody types in vain. */
export type Body = string | (() => Promise<string>);

/** A message to be sent. Both names are as they are spelled on disk. */
export interface Letter {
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
  /** The name that it is to have, if its id has been given out already. */
  file?: string;
  /** Further keys for its front matter. */
  notes?: Fields;
}

export function textOfBody(body: Body): string | Promise<string> {
  return typeof body === "string" ? body : body();
}

function checkSubject(subject: string): void {
  const isTooLarge = new TextEncoder().encode(inert(subject)).length > MAX_SUBJECT_BYTES;
  if (!isTooLarge && firstCharacters(subject, MAX_SUBJECT_LENGTH) === subject) return;
  const limit = isTooLarge ? "60 KiB" : `${MAX_SUBJECT_LENGTH} characters`;
  throw usageError(`the subject is over ${limit}`, "move the rest to the body");
}

export function bodyTooLarge(): CoordError {
  return usageError("the body is over 1 MiB", "put it in a file, and send the file's path");
}

/** The mailbox that a name means. It must not be retired, and must exist unless it is to be created. */
export function addresseeOf({ root }: Workspace, typed: string, create?: boolean): string {
  const names = readNames(root);
  const name = create ? mailboxName(names, typed) : existingMailbox(names, typed, (nearest) => {
    const guess = nearest && livingSuccessor(root, nearest);
    return {
      remedy: guess ? `did you mean ${guess}?` : "check its name",
      input: { name: "create", value: guess },
    };
  });
  if (readRetirement(root, name)) throw retiredError(root, name);
  return name;
}

function isSurelyUnclaimed(root: string, mailbox: string): boolean {
  try {
    return !hasOrigin(root, mailbox);
  } catch {
    return false;
  }
}

/** Warns when mail has gone to a mailbox that nobody is likely to open. It never throws. */
export function warnIfUnattended({ root, warn }: Workspace, to: string, done: string): void {
  if (!mailboxKind(to).hasCheckout) return;
  const origin = originPath(root, to);
  if (origin !== undefined && presenceOf(origin) === "gone") {
    warn({
      problem: `${done}, but the checkout of ${to} is gone: ${origin}`,
      remedy: goneRemedy(to),
    });
  } else if (origin === undefined && isSurelyUnclaimed(root, to)) {
    warn({
      problem: `${done}, but no repository has claimed ${to} yet`,
      remedy: `run "coord init" in it`,
    });
  }
}

function recordSent(workspace: Workspace, sent: Omit<Act, "event">): void {
  try {
    recordMoves(workspace, [{ event: "sent", ...sent }]);
  } catch (error) {
    workspace.warn(despite(`${sent.message} was delivered`, error));
  }
}

/** A letter's file. One that is past a limit is refused. */
export function renderLetter(letter: Letter, now: number): string {
  const { from, to, subject, body, replyExpected, inReplyTo, hop } = letter;
  if (new TextEncoder().encode(body).length > MAX_BODY_BYTES) throw bodyTooLarge();
  if (body.includes("\0")) throw usageError("the body is not text", "send the file's path instead");
  checkSubject(subject);
  const fields = {
    from,
    to,
    subject: subject.trim(),
    date: isoTime(now),
    "reply-expected": replyExpected ? "yes" : "no",
    "in-reply-to": inReplyTo,
    hop,
    "follow-up": letter.followUp ? "yes" : undefined,
    "on-behalf-of": letter.onBehalfOf,
    ...letter.notes,
  };
  return renderMessage(fields, body);
}

export function addressOf({ from, to, isOrder, file }: Letter, now: number): Address {
  return {
    mailbox: to,
    folder: isOrder ? "orders" : "inbox",
    file: file ?? newFileName(now, from),
  };
}

/** Delivers a letter, or throws and delivers none. What goes wrong afterwards is a warning. The caller locks the mail. */
export function post(workspace: Workspace, letter: Letter): Address {
  const { from, to, body } = letter;
  const now = workspace.clock();
  const address = addressOf(letter, now);
  deliver(workspace, address, renderLetter(letter, now));
  if (workspace.agentMarker) recordSent(workspace, { message: messageId(address), from, to });
  if (body.trim() === "") {
    workspace.warn({
      problem: "sent with an empty body",
      remedy: `"coord retract ${messageId(address)}" takes it back`,
    });
  }
  if (to === from) {
    workspace.warn({
      problem: `sent from ${from} to itself`,
      remedy: `"coord retract" takes it back`,
    });
  } else warnIfUnattended(workspace, to, "sent");
  return address;
}

/** The keys that tie a new message to an earlier one. */
export function replyKeys(original: Message): Pick<Letter, "subject" | "inReplyTo" | "hop"> {
  const asked = original.header.subject ?? "your message";
  const hop = hopOf(original);
  return {
    subject: firstCharacters(/^re:/i.test(asked) ? asked : `Re: ${asked}`, MAX_SUBJECT_LENGTH),
    inReplyTo: messageId(original),
    // Starting again from 0 would let a loop go on.
    hop: hop.known ? String(hop.value + 1) : "unknown",
  };
}
