import { isInert } from "../core/escape.ts";
import { known, type Measured, unknown } from "../core/measured.ts";
import { DAY, isoTime } from "../core/time.ts";
import { HUMAN, HUMAN_ADDRESS } from "./kinds.ts";

/**
 * The log file in the root, which records moves of mail when the state folder cannot be written.
 */
export const SPARE_LOG = "_audit.jsonl";

const MAX_NAME_BYTES = 255;
const STAMP = /^\d{8}T\d{6}Z-/;

function isSyncthings(name: string): boolean {
  return name === ".stversions" || name.startsWith(".stfolder");
}

/**
 * Whether a name cannot be a mailbox: it belongs to coord or Syncthing, or the older scripts' globs
 * would never match it.
 */
export function isReserved(name: string): boolean {
  return name.startsWith("_") || name.startsWith("..") || name === "." || isSyncthings(name);
}

/** Why a name is not valid for a mailbox. Undefined if it is valid. */
export function nameFault(name: string): string | undefined {
  if (name.trim() === "") return "it is empty";
  if (name.includes("/")) return "it holds a slash";
  if (isSyncthings(name)) return "it is reserved for Syncthing";
  if (isReserved(name)) return "it is reserved, like every name that starts with _ or ..";
  if (!isInert(name)) return "it holds a control character";
  if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
    return `it is longer than ${MAX_NAME_BYTES} bytes`;
  }
  return undefined;
}

/**
 * The names of a root's mailboxes. Two spellings are one name if they differ only in Unicode
 * normalisation, or in case on a volume that ignores case.
 */
export class MailboxNames {
  readonly #exact: Set<string>;
  #foldsCase: boolean | (() => boolean);
  #byKey?: Map<string, string>;

  /**
   * `foldsCase` may be a function, so that the volume is probed only if a name is not spelled as on
   * disk.
   */
  constructor(readonly all: string[], foldsCase: boolean | (() => boolean) = false) {
    this.#exact = new Set(all);
    this.#foldsCase = foldsCase;
  }

  get foldsCase(): boolean {
    if (typeof this.#foldsCase === "function") this.#foldsCase = this.#foldsCase();
    return this.#foldsCase;
  }

  #key(name: string): string {
    return this.foldsCase ? name.toLowerCase().normalize() : name.normalize();
  }

  /** The name as it is spelled on disk; undefined when there is no such mailbox. */
  find(typed: string | undefined): string | undefined {
    if (typed === undefined || this.#exact.has(typed)) return typed;
    if (typed === HUMAN || typed === HUMAN_ADDRESS) return HUMAN;
    this.#byKey ??= new Map(this.all.map((name) => [this.#key(name), name]));
    return this.#byKey.get(this.#key(typed)) ??
      (typed.toLowerCase() === HUMAN_ADDRESS ? HUMAN : undefined);
  }

  same(a: string | undefined, b: string | undefined): boolean {
    if (a === undefined || b === undefined) return false;
    if (a === HUMAN || b === HUMAN) return this.find(a) === this.find(b);
    return a === b ||
      (!(this.#exact.has(a) && this.#exact.has(b)) && this.#key(a) === this.#key(b));
  }
}

/**
 * A comparator for a shell's glob order: visible names by their UTF-8 bytes, and then names that
 * start with a dot.
 */
export function inShellOrder(a: string, b: string): number {
  const hidden = Number(a.startsWith(".")) - Number(b.startsWith("."));
  if (hidden !== 0) return hidden;
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

export function isMessageName(file: string): boolean {
  return file.endsWith(".md") && !file.startsWith(".");
}

/** Whether a file name starts with something shaped like a timestamp, valid or not. */
export function hasStamp(file: string): boolean {
  return STAMP.test(file);
}

export function stampOf(ms: number): string {
  return isoTime(ms).replace(/[-:]/g, "");
}

/** The ending of the file names that coord gives to one sender's messages. */
export function senderSuffix(from: string): string {
  return `-from-${from.replace(/[^\w.-]+/g, "_").slice(0, 40)}.md`;
}

/**
 * Parses two digits without allocating, which lets a short `count` finish before the first garbage
 * collection.
 */
function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

/** The time in a message's file name. */
export function sentAt(file: string): Measured<number> {
  if (!hasStamp(file)) return unknown("its name does not start with YYYYMMDDTHHMMSSZ-");
  const year = twoDigits(file, 0) * 100 + twoDigits(file, 2);
  const month = twoDigits(file, 4), day = twoDigits(file, 6);
  const hour = twoDigits(file, 9), minute = twoDigits(file, 11), second = twoDigits(file, 13);
  const time = Date.UTC(year, month - 1, day, hour, minute, second);
  // Date.UTC turns 30 February into March, so check that nothing rolled over.
  const isReal = year >= 1970 && month >= 1 && month <= 12 && day >= 1 &&
    hour < 24 && minute < 60 && second < 60 && (day <= 28 || time < Date.UTC(year, month));
  return isReal ? known(time) : unknown("the time in its name is not a real one");
}

/** A message's age in milliseconds, from its file name alone. */
export function ageOf(file: string, now: number): Measured<number> {
  const sent = sentAt(file);
  if (!sent.known) return sent;
  if (sent.value - now >= DAY) return unknown("the time in its name is a day or more ahead");
  return known(Math.max(0, now - sent.value));
}

/**
 * The name of the marker file that says that NAME-2.md was sent as NAME.md, and so keeps that id.
 */
export function sameNameMark(file: string): string {
  return `.${file}.namesake`;
}
