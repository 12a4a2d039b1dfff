// What "send" and "order send" share.
import { decodeText } from "../core/decode.ts";
import { usageError } from "../core/errors.ts";
import { makeFolder } from "../core/files.ts";
import { readAll } from "../core/streams.ts";
import { existingMailbox, mailboxName } from "../mail/address.ts";
import { bodyTooLarge } from "../mail/send.ts";
import { messageId } from "../mailbox/id.ts";
import { type Address, MAX_BODY_BYTES } from "../mailbox/message.ts";
import { BROADCAST } from "../mailbox/names.ts";
import { isClaimed } from "../mailbox/root.ts";
import type { Call } from "./arguments/call.ts";
import type { Identity } from "./identity.ts";
import { print, printAside, warn } from "./terminal/output.ts";

export function addressee({ switches }: Call, root: string, typed: string): string {
  return switches.create
    ? mailboxName(root, typed)
    : existingMailbox(root, typed, "--create makes it");
}

export function subjectOf({ values: { subject } }: Call): string {
  if (subject?.trim()) return subject;
  throw usageError("a message needs a subject; give --subject TEXT");
}

export async function bodyOf({ values: { message } }: Call): Promise<string> {
  if (message !== undefined) return message;
  if (Deno.stdin.isTerminal()) printAside(["Type the message, and end it with Ctrl-D:"]);
  const bytes = await readAll(Deno.stdin, MAX_BODY_BYTES);
  if (bytes === undefined) throw bodyTooLarge();
  return decodeText(bytes);
}

export function reportSent(root: string, sent: Address, { mailbox, repository }: Identity): void {
  print([messageId(sent)]);
  // So that an answer has somewhere to go. Only a start or "init" claims the mailbox.
  if (repository) makeFolder(`${root}/${mailbox}/inbox`);
  if (sent.mailbox === mailbox) {
    warn(`sent from ${mailbox} to itself; "coord retract" takes it back`);
  } else if (sent.mailbox !== BROADCAST && !isClaimed(root, sent.mailbox)) {
    warn(`sent, but no repository has claimed ${sent.mailbox} yet; run "coord init" in it`);
  }
}
