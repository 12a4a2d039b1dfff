import { attemptRead } from "../core/errors.ts";
import { inert } from "../core/escape.ts";
import { readExcerpt } from "../core/files.ts";
import { BROADCAST } from "./kinds.ts";
import type { Message } from "./message.ts";
import type { MailboxNames } from "./names.ts";
import { conflictCopiesOf } from "./sync/copies.ts";
import { listMachines, machineFolder, type Site } from "./sync/machines.ts";

// The most bytes read from a list of seen broadcasts. Beyond that, a broadcast is at worst shown
// again.
const MAX_SEEN_BYTES = 16 * 1024 * 1024;

/**
 * The folder with each mailbox's list of seen broadcasts. Each named machine has its own, so that a
 * sync tool never sees two writers of one file.
 */
export function seenFolder({ root, machine }: Site): string {
  return `${machine ? machineFolder(root, machine) : `${root}/${BROADCAST}`}/seen`;
}

/** A broadcast's file name, as a line in a list of seen broadcasts. */
export function seenLine(file: string): string {
  return inert(file).normalize();
}

/** The broadcasts that a mailbox has been shown on any machine, each as its `seenLine`. */
export function readSeen(root: string, mailbox: string): Set<string> {
  const text = [undefined, ...listMachines(root)].map((machine) => seenFolder({ root, machine }))
    .flatMap((folder) =>
      [mailbox, ...conflictCopiesOf(folder, mailbox)].map((file) => `${folder}/${file}`)
    )
    .map((path) => attemptRead(path, () => readExcerpt(path, MAX_SEEN_BYTES))?.text ?? "").join(
      "\n",
    );
  return new Set(text.normalize().split("\n").map((line) => line.trimEnd()));
}

/** The broadcasts that a mailbox has neither sent nor been shown. */
export function unseenAmong(
  broadcasts: Message[],
  { root, names, mailbox }: { root: string; names: MailboxNames; mailbox: string },
): Message[] {
  const seen = readSeen(root, mailbox);
  return broadcasts.filter(({ file, header }) =>
    !seen.has(seenLine(file)) && !names.same(header.from, mailbox)
  );
}
