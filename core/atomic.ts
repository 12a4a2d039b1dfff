import { attempt, attemptRead, cannot, errorCode, FileError } from "./errors.ts";
import { makeFolder, removeIfPresent, sizeOf, statIfPresent } from "./files.ts";
import { parentOf, realPath } from "./paths.ts";
import { writeAll } from "./streams.ts";

/** The dot keeps an unfinished file out of every reader's `*.md`. */
export const TEMPORARY_PREFIX = ".coord-tmp-";

const USE_A_LOCAL_DISK = "keep it on a local disk, such as APFS or ext4";

export interface WriteOptions {
  mode?: number;
}

export function randomHex(digits: number): string {
  return crypto.getRandomValues(new Uint8Array(digits / 2)).toHex();
}

/** By the system's words, since Deno gives some of these errors no code. */
function isUnsupported(error: unknown): boolean {
  return /not supported|not implemented|invalid argument|inappropriate ioctl/i.test(`${error}`);
}

function syncFile(file: Deno.FsFile): void {
  try {
    file.syncSync();
  } catch (cause) {
    if (!isUnsupported(cause)) throw cause;
    throw new FileError("its volume does not support a full sync", USE_A_LOCAL_DISK, { cause });
  }
}

/** Makes a change to a folder's names survive a power cut, on volumes that can sync a folder. */
export function syncFolder(folder: string): void {
  using handle = Deno.openSync(folder);
  try {
    handle.syncSync();
  } catch (error) {
    if (!isUnsupported(error)) throw error;
  }
}

/** Gives a file a second name. Unlike a rename, it refuses a name that is taken. */
export function link(source: string, target: string): void {
  try {
    Deno.linkSync(source, target);
  } catch (cause) {
    if (errorCode(cause) === "EXDEV") {
      throw new FileError(
        `${parentOf(target)} is on another volume, which a hard link cannot reach`,
        "keep the folders of one mailbox on one volume",
        { cause },
      );
    }
    // Linux answers EPERM both on a volume without links and for another user's file.
    const refusesOwnFile = errorCode(cause) === "EPERM" &&
      Deno.lstatSync(source).uid === Deno.uid();
    if (!refusesOwnFile && !isUnsupported(cause)) throw cause;
    throw new FileError("its volume does not support hard links", USE_A_LOCAL_DISK, { cause });
  }
}

/** One that stays harms nothing, and its error must not hide whether the write took effect. */
function discard(temporary: string): void {
  try {
    Deno.removeSync(temporary);
  } catch {
    // A sweep clears those in the state, and doctor names those in the root.
  }
}

function writeThen(
  commit: (temporary: string, path: string) => void,
  path: string,
  content: string | Uint8Array,
  { mode }: WriteOptions,
): void {
  const temporary = `${parentOf(path)}/${TEMPORARY_PREFIX}${randomHex(12)}`;
  try {
    using file = Deno.openSync(temporary, { write: true, createNew: true, mode });
    writeAll(file, content);
    syncFile(file);
    commit(temporary, path);
  } catch (error) {
    throw cannot(`write ${path}`, error);
  } finally {
    discard(temporary);
  }
}

/** Readers see the old content or the new, and a failure leaves the old. A link is replaced. */
export function replaceEntry(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): void {
  writeThen(Deno.renameSync, path, content, options);
  attempt(`write ${path}`, () => syncFolder(parentOf(path)));
}

/** Like `replaceEntry`, but a link stays, and the file that it leads to is replaced. */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): void {
  replaceEntry(realPath(path), content, options);
}

/** Readers see the whole file or none. It never overwrites, and if it throws there is no file. */
export function createFile(path: string, content: string | Uint8Array): void {
  writeThen(link, path, content, {});
}

/** Appends all the lines or none, first ending a line that a crash cut short. */
export function appendLines(path: string, lines: string[], mode?: number): void {
  if (lines.length === 0) return;
  attempt(`write ${path}`, () => {
    // A file that is only away must not be begun anew.
    const create = statIfPresent(path) === undefined;
    using file = Deno.openSync(path, { read: true, append: true, create, mode });
    file.lockSync(true);
    const size = sizeOf(file);
    const last = Uint8Array.of(0x0a);
    if (size > 0) {
      file.seekSync(-1, Deno.SeekMode.End);
      file.readSync(last);
    }
    try {
      writeAll(file, `${last[0] === 0x0a ? "" : "\n"}${lines.join("\n")}\n`);
      syncFile(file);
    } catch (error) {
      file.truncateSync(size);
      throw error;
    }
  });
}

/**
 * Replaces a file of the user's. Without `mode` it keeps the file's own. Returns the function that
 * puts the old file back.
 */
export function editFile(path: string, content: string | Uint8Array, mode?: number): () => void {
  const before = attemptRead(path, () => {
    const info = statIfPresent(path);
    return info && { bytes: Deno.readFileSync(path), mode: info.mode! & 0o777 };
  });
  makeFolder(parentOf(path));
  replaceFile(path, content, { mode: mode ?? before?.mode });
  return () =>
    before ? replaceFile(path, before.bytes, { mode: before.mode }) : removeIfPresent(path);
}
