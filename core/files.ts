import { decodeText } from "./decode.ts";
import { attempt, isAbsent } from "./errors.ts";

/** A folder's entries; none when it does not exist. Any other failure throws. */
export function listIfPresent(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

/** What a path leads to; undefined when it leads nowhere. Any other failure throws. */
export function statIfPresent(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** True for a name that exists but is no folder: a file, or a link whose target is gone. */
export function isNoFolder(path: string): boolean {
  try {
    const entry = Deno.lstatSync(path);
    return !(entry.isSymlink ? statIfPresent(path) : entry)?.isDirectory;
  } catch (error) {
    if (isAbsent(error)) return false;
    throw error;
  }
}

/** Removes a file that another process may have removed already. */
export function removeIfPresent(path: string, options?: Deno.RemoveOptions): void {
  try {
    Deno.removeSync(path, options);
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
}

/** The start of a file. */
export interface Excerpt {
  text: string;
  /** False when the file goes on past the limit. */
  whole: boolean;
}

/** Up to `limit` bytes of a file; undefined when it does not exist. */
export function readBytes(
  path: string,
  limit: number,
): { bytes: Uint8Array; whole: boolean } | undefined {
  const info = statIfPresent(path);
  if (info === undefined) return undefined;
  // Opening a FIFO would block until somebody writes to it.
  if (!info.isFile) throw new Error("not a regular file");
  try {
    using file = Deno.openSync(path);
    const { size } = file.statSync();
    const buffer = new Uint8Array(Math.min(size, limit));
    let filled = 0;
    while (filled < buffer.length) {
      const read = file.readSync(buffer.subarray(filled));
      if (read === null) break;
      filled += read;
    }
    return { bytes: buffer.subarray(0, filled), whole: size <= limit };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** `readBytes`, as text. */
export function readExcerpt(path: string, limit: number): Excerpt | undefined {
  const start = readBytes(path, limit);
  return start && { text: decodeText(start.bytes), whole: start.whole };
}

/** A whole file as text; undefined when it does not exist. */
export function readTextIfPresent(path: string): string | undefined {
  return readExcerpt(path, Infinity)?.text;
}

export function makeFolder(path: string, mode?: number): void {
  attempt(`create ${path}`, () => Deno.mkdirSync(path, { recursive: true, mode }));
}
