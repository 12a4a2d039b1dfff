import { attemptRead } from "../core/errors.ts";
import { inert } from "../core/escape.ts";
import { readTextIfPresent } from "../core/files.ts";
import { BROADCAST } from "./kinds.ts";
import type { Message } from "./message.ts";
import type { MailboxNames } from "./names.ts";

export function seenFolder(root: string): string {
  return `${root}/${BROADCAST}/seen`;
}

/** A broadcast's file name as one line of a seen set. */
export function seenLine(file: string): string {
  return inert(file).normalize();
}

/** The lines that stand for the broadcasts that a mailbox has been shown. */
export function readSeen(root: string, mailbox: string): Set<string> {
  const path = `${seenFolder(root)}/${mailbox}`;
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "";
  return new Set(text.normalize().split("\n").map((line) => line.trimEnd()));
}

/** Of some broadcasts, those of others that a mailbox has not been shown. */
export function unseenAmong(
  broadcasts: Message[],
  { root, names, mailbox }: { root: string; names: MailboxNames; mailbox: string },
): Message[] {
  const seen = readSeen(root, mailbox);
  return broadcasts.filter(({ file, header }) =>
    !seen.has(seenLine(file)) && !names.same(header.from, mailbox)
  );
}
