// Writes files so that neither a reader nor a crash ever sees half of one.
import { attempt, attemptRead, cannot, errorCode, FileError } from "./errors.ts";
import { makeFolder, removeIfPresent, sizeOf, statIfPresent } from "./files.ts";
import { parentOf, realPath } from "./paths.ts";
import { writeAll } from "./streams.ts";

/** The leading dot hides an unfinished file from every reader that lists `*.md`. */
export const TEMPORARY_PREFIX = ".coord-tmp-";

const USE_A_LOCAL_DISK = "keep it on a local disk, such as APFS or ext4";

export interface WriteOptions {
  mode?: number;
}

export function randomHex(digits: number): string {
  return crypto.getRandomValues(new Uint8Array(digits / 2)).toHex();
}

/**
 * Whether an error means that the volume lacks a feature. The message is matched, since Deno gives
 * some of these errors no code.
 */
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

/**
 * Flushes a folder, so that a new or renamed entry survives a power cut. It does nothing on a
 * volume that cannot do that.
 */
export function syncFolder(folder: string): void {
  using handle = Deno.openSync(folder);
  try {
    handle.syncSync();
  } catch (error) {
    if (!isUnsupported(error)) throw error;
  }
}

/** Creates a hard link. Unlike a rename, that fails if the target exists. */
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
    // Linux gives EPERM both on a volume without hard links and for another user's file.
    const refusesOwnFile = errorCode(cause) === "EPERM" &&
      Deno.lstatSync(source).uid === Deno.uid();
    if (!refusesOwnFile && !isUnsupported(cause)) throw cause;
    throw new FileError("its volume does not support hard links", USE_A_LOCAL_DISK, { cause });
  }
}

/**
 * Removes a temporary file. It never throws, since that would hide whether the write itself
 * succeeded.
 */
function discard(temporary: string): void {
  try {
    Deno.removeSync(temporary);
  } catch {
    // A leftover is harmless. A sweep removes those in the state folder, and doctor reports those
    // under the root.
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

/**
 * Replaces a file atomically: readers see the old content or the new, and a failure leaves the old.
 * A symbolic link at `path` is itself replaced.
 */
export function replaceEntry(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): void {
  writeThen(Deno.renameSync, path, content, options);
  attempt(`write ${path}`, () => syncFolder(parentOf(path)));
}

/**
 * Like `replaceEntry`, but it follows a symbolic link, and replaces the file that the link points
 * to.
 */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): void {
  replaceEntry(realPath(path), content, options);
}

/** Creates a file atomically. It never overwrites one, and if it throws, no file was created. */
export function createFile(path: string, content: string | Uint8Array): void {
  writeThen(link, path, content, {});
}

/**
 * Appends all of the lines or none. If a crash left the last line unfinished, a newline is added
 * first.
 */
export function appendLines(path: string, lines: string[], mode?: number): void {
  if (lines.length === 0) return;
  attempt(`write ${path}`, () => {
    // This throws for a file that is only unavailable, such as behind a broken link, so that no
    // empty one takes its place.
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
 * Replaces one of the person's files, and returns a function that restores it. Without `mode`, the
 * file keeps its permissions.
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
