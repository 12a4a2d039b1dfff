import { decodeText } from "../core/decode.ts";
import { causeOf, isAbsent } from "../core/errors.ts";
import { isNoFolder, listIfPresent, statIfPresent } from "../core/files.ts";
import { known, type Measured, unknown } from "../core/measured.ts";
import { parentOf } from "../core/paths.ts";
import { parseFrontMatter } from "./front_matter.ts";
import { type Address, MAX_FRONT_MATTER_BYTES, type Message, pathOf } from "./message.ts";
import { ageOf, isMessageName } from "./names.ts";

type Reading = Pick<Message, "header" | "flaw" | "unreadable">;

const FIRST_READ_BYTES = 512;
const buffer = new Uint8Array(MAX_FRONT_MATTER_BYTES + 1);

/** Reads in growing steps and stops at the closing `---`, so a body's size costs nothing. */
function readFrontMatter(path: string): Reading {
  const file = Deno.openSync(path);
  try {
    for (let filled = 0, wanted = FIRST_READ_BYTES;; wanted *= 8) {
      const read = file.readSync(buffer.subarray(filled, wanted));
      filled += read ?? 0;
      const text = decodeText(buffer.subarray(0, Math.min(filled, MAX_FRONT_MATTER_BYTES)));
      const parsed = parseFrontMatter(text, read === null);
      if (parsed !== undefined) return parsed;
      if (filled > MAX_FRONT_MATTER_BYTES) {
        return { header: {}, flaw: "its front matter does not end within 64 KiB" };
      }
    }
  } finally {
    file.close();
  }
}

/** Undefined when the path leads nowhere. */
function readEntry(path: string, isKnownFile: boolean): Reading | undefined {
  try {
    const isFile = isKnownFile || statIfPresent(path)?.isFile;
    if (isFile === undefined) return undefined;
    // Opening a FIFO would block until somebody writes to it.
    return isFile ? readFrontMatter(path) : { header: {}, flaw: "it is not a regular file" };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    return { header: {}, flaw: `it cannot be read: ${causeOf(error)}`, unreadable: true };
  }
}

function toMessage({ mailbox, folder, file }: Address, reading: Reading, now: number): Message {
  const { header, flaw, unreadable } = reading;
  return { mailbox, folder, file, age: ageOf(file, now), header, flaw, unreadable };
}

const UNOPENABLE: Reading = { header: {}, flaw: "its name is not UTF-8, so it cannot be opened" };

/** One message; undefined when it is no longer there. */
export function readMessage(root: string, address: Address, now: number): Message | undefined {
  const reading = readEntry(pathOf(root, address), false) ??
    (address.file.includes("\ufffd") ? UNOPENABLE : undefined);
  return reading && toMessage(address, reading, now);
}

/** A folder's messages; none when it was never made. A link to an unmounted disk is not "none". */
export function listMessages(path: string): Deno.DirEntry[] {
  const entries = listIfPresent(path);
  if (entries.length === 0 && [path, parentOf(path)].some(isNoFolder)) {
    throw new Error("not a folder, or a link to one that is gone");
  }
  return entries.filter(({ name }) => isMessageName(name));
}

/** The messages in one folder of a mailbox, in the order of their names. Absent is empty. */
export function readFolder(
  root: string,
  { mailbox, folder }: Omit<Address, "file">,
  now: number,
): Measured<Message[]> {
  const path = `${root}/${mailbox}/${folder}`;
  const messages: Message[] = [];
  const notFound = new Set<string>();
  try {
    for (const { name: file, isFile, isSymlink } of listMessages(path)) {
      const reading = readEntry(`${path}/${file}`, isFile);
      if (reading) messages.push(toMessage({ mailbox, folder, file }, reading, now));
      else if (!isSymlink) notFound.add(file);
    }
    // Gone from a second listing means handled meanwhile. Still there means a name we cannot spell.
    for (const { name: file } of notFound.size > 0 ? listMessages(path) : []) {
      if (notFound.has(file)) messages.push(toMessage({ mailbox, folder, file }, UNOPENABLE, now));
    }
  } catch (error) {
    return unknown(`it cannot be read: ${causeOf(error)}`);
  }
  return known(messages.sort((a, b) => a.file < b.file ? -1 : 1));
}
