import { attempt } from "../core/errors.ts";
import { inert } from "../core/escape.ts";
import { readTextIfPresent } from "../core/files.ts";
import { BROADCAST } from "./names.ts";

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
  const text = attempt(`read ${path}`, () => readTextIfPresent(path)) ?? "";
  return new Set(text.normalize().split("\n").map((line) => line.trimEnd()));
}
