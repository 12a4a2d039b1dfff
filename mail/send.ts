import { usageError } from "../core/errors.ts";
import { isoTime } from "../core/time.ts";
import { renderMessage } from "../mailbox/front_matter.ts";
import { type Address, MAX_BODY_BYTES } from "../mailbox/message.ts";
import { deliver, newFileName } from "../mailbox/write/deliver.ts";

export const MAX_SUBJECT_LENGTH = 1000;

/** A message to be sent. Both names have been through `mailboxName`. */
export interface Letter {
  from: string;
  to: string;
  subject: string;
  body: string;
  replyExpected: boolean;
  inReplyTo?: string;
  hop?: string;
}

export function bodyTooLarge(): Error {
  return usageError("the body is over 1 MiB; put it in a file, and send the file's path");
}

export function send(
  root: string,
  letter: Letter,
  { now, folder = "inbox" }: { now: number; folder?: "inbox" | "orders" },
): Address {
  const { from, to, subject, body, replyExpected, inReplyTo, hop } = letter;
  if (new TextEncoder().encode(body).length > MAX_BODY_BYTES) throw bodyTooLarge();
  if (body.includes("\0")) throw usageError("the body is not text; send the file's path instead");
  if (subject.length > MAX_SUBJECT_LENGTH) {
    throw usageError(
      `the subject is over ${MAX_SUBJECT_LENGTH} characters; move the rest to the body`,
    );
  }
  const address = { mailbox: to, folder, file: newFileName(now, from) };
  const fields = {
    from,
    to,
    subject: subject.trim(),
    date: isoTime(now),
    "reply-expected": replyExpected ? "yes" : "no",
    "in-reply-to": inReplyTo,
    hop,
  };
  deliver(root, address, renderMessage(fields, body));
  return address;
}
