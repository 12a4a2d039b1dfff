import { attemptRead, type CoordError, usageError } from "../core/errors.ts";
import { shellWord } from "../core/escape.ts";
import { exists, readExcerpt, statIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { nameFault } from "./names.ts";
import { listMailboxes, originPath } from "./root.ts";

/** Whether the checkout that a mailbox names is there. */
export type Presence = "present" | "gone" | "unknown";

/** Gone only when its parent folder is there. Else it may be on another disk, or another machine. */
export function presenceOf(checkout: string): Presence {
  if (exists(checkout)) return "present";
  return exists(parentOf(checkout)) && hasLeft(checkout) ? "gone" : "unknown";
}

/** A checkout behind a dead link has not left: its disk is only away. */
export function hasLeft(checkout: string): boolean {
  try {
    return statIfPresent(checkout) === undefined;
  } catch {
    return false;
  }
}

/** Measures, by path, each checkout that a mailbox names. */
export function measureCheckouts(root: string): Record<string, Presence> {
  const origins = listMailboxes(root).flatMap((name) => originPath(root, name) ?? []);
  return Object.fromEntries(origins.map((origin) => [origin, presenceOf(origin)]));
}

/** The end of a mailbox. */
export interface Retirement {
  /** The mailbox that took its mail over. */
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

/** The mailbox that stands for this one today; undefined when its line of successors has ended. */
export function livingSuccessor(root: string, mailbox: string): string | undefined {
  const met = new Set([mailbox]);
  for (const name of met) {
    const retirement = readRetirement(root, name);
    if (retirement === undefined) return name;
    if (retirement.successor !== undefined) met.add(retirement.successor);
  }
  return undefined;
}

export function retiredError(root: string, mailbox: string): CoordError {
  const successor = livingSuccessor(root, mailbox);
  const revive = `"coord init --as ${shellWord(mailbox)}" revives it`;
  return usageError(
    `the mailbox ${mailbox} is retired`,
    successor === undefined ? revive : `its successor is ${successor}, and ${revive}`,
  );
}

export function goneRemedy(mailbox: string): string {
  const name = shellWord(mailbox);
  return `run "coord init --as ${name}" where it is now, or end it with "coord mailbox retire ${name}"`;
}
