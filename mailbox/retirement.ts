import { attemptRead, type CoordError, usageError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { readExcerpt } from "../core/files.ts";
import { nameFault } from "./names.ts";

/** The record that a mailbox has been retired. */
export interface Retirement {
  /** The mailbox that took over its mail. */
  successor?: string;
}

export function retirementPath(root: string, mailbox: string): string {
  return `${root}/${mailbox}/.retired`;
}

export function readRetirement(root: string, mailbox: string): Retirement | undefined {
  const path = retirementPath(root, mailbox);
  const line = attemptRead(path, () => readExcerpt(path, 1024))?.text.split(/\r?\n/)[0];
  if (line === undefined) return undefined;
  return nameFault(line) ? {} : { successor: line };
}

/** A mailbox, followed by its successor, that one's successor, and so on. */
export function lineOfSuccessors(root: string, mailbox: string): string[] {
  const line = new Set([mailbox]);
  for (const name of line) line.add(readRetirement(root, name)?.successor ?? name);
  return [...line];
}

/**
 * The last successor of a mailbox, or the mailbox itself if it is not retired. Undefined if the
 * last is retired too.
 */
export function livingSuccessor(root: string, mailbox: string): string | undefined {
  const last = lineOfSuccessors(root, mailbox).at(-1)!;
  return readRetirement(root, last) ? undefined : last;
}

export function retiredError(root: string, mailbox: string): CoordError {
  const successor = livingSuccessor(root, mailbox);
  const revive = `"coord init --as ${shellWord(mailbox)}" revives it`;
  return usageError(
    `the mailbox ${mailbox} is retired`,
    successor === undefined ? revive : `its successor is ${successor}, and ${revive}`,
  );
}
