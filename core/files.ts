import { decodeText, decodeValidText } from "./decode.ts";
import { attempt, DeadLink, errorCode, FileError, isAbsent, UnavailableFile } from "./errors.ts";
import { baseName, parentOf } from "./paths.ts";

function unlessAbsent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** `stat`, following links. Undefined if the path does not exist or is a broken link. */
export function statTarget(path: string): Deno.FileInfo | undefined {
  return unlessAbsent(() => Deno.statSync(path));
}

/** `lstat`, which does not follow links. Undefined if there is no such entry. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return unlessAbsent(() => Deno.lstatSync(path));
}

/**
 * Whether a path exists. Any error gives false, so use it only where "cannot tell" may count as no.
 */
export function exists(path: string): boolean {
  try {
    return Boolean(Deno.statSync(path));
  } catch {
    return false;
  }
}

/** If a name is an iCloud placeholder such as `.a.md.icloud`, the name of the evicted file. */
export function evictedName(placeholder: string): string | undefined {
  return placeholder.startsWith(".") ? placeholder.match(/^\.(.+)\.icloud$/s)?.[1] : undefined;
}

/**
 * `stat` that returns undefined only if the file really does not exist. It throws `UnavailableFile`
 * for a broken link at or above the path, and for a file that iCloud has evicted.
 */
export function statIfPresent(path: string): Deno.FileInfo | undefined {
  const target = lookUp(path, path);
  if (target !== undefined || !isEvicted(path)) return target;
  const remedy = `download it in the Finder, and mark its folder "Keep Downloaded"`;
  throw new UnavailableFile("it was evicted to iCloud", remedy);
}

function isEvicted(path: string): boolean {
  try {
    return Deno.lstatSync(`${parentOf(path)}/.${baseName(path)}.icloud`).isFile;
  } catch {
    return false;
  }
}

function lookUp(path: string, wanted: string): Deno.FileInfo | undefined {
  const entry = entryAt(path);
  const target = entry?.isSymlink ? statTarget(path) : entry;
  if (target) return target;
  if (entry) {
    const problem = `${path === wanted ? "it" : path} is a link to one that is gone`;
    throw new DeadLink(problem, "mount or restore what the link points to");
  }
  try {
    lookUp(parentOf(path), wanted);
  } catch (error) {
    // The sweep's worker process may not read above the state folder. Its parent process has
    // already checked there.
    if (!(error instanceof Deno.errors.NotCapable)) throw error;
  }
  return undefined;
}

/** A folder's entries, or none if the folder does not exist. Any other failure throws. */
export function listIfPresent(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch (error) {
    if (!isAbsent(error)) throw error;
    lookUp(folder, folder);
    if (errorCode(error) !== "ENOTDIR") return [];
    throw new FileError("a file stands in the place of a folder", "move that file out of the way");
  }
}

/** Whether two paths name the same file, whatever links or letter case they use. */
export function isSameFile(a: string, b: string): boolean {
  const first = statTarget(a);
  const second = statTarget(b);
  return first !== undefined && first.ino === second?.ino && first.dev === second.dev;
}

/** Removes a file that another process may have removed already. */
export function removeIfPresent(path: string, options?: Deno.RemoveOptions): void {
  unlessAbsent(() => Deno.removeSync(path, options));
}

/** The start of a file, as text. */
export interface Excerpt {
  text: string;
  /** False when the file goes on past the limit. */
  whole: boolean;
  /**
   * Whether the file has invalid bytes. U+FFFD in the text does not prove that, since people quote
   * that character.
   */
  isGarbled: boolean;
}

/**
 * An open file's size. It seeks to the end, since `FsFile.stat` needs Deno's permission for the
 * resolved path, which the sweep's worker lacks behind a symbolic link.
 */
export function sizeOf(file: Deno.FsFile): number {
  return file.seekSync(0, Deno.SeekMode.End);
}

function fill(buffer: Uint8Array, file: Deno.FsFile): Uint8Array {
  let filled = 0;
  while (filled < buffer.length) {
    const read = file.readSync(filled === 0 ? buffer : buffer.subarray(filled));
    if (read === null) break;
    filled += read;
  }
  return buffer.subarray(0, filled);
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
  return unlessAbsent(() => {
    using file = Deno.openSync(path);
    const size = sizeOf(file);
    const buffer = new Uint8Array(Math.min(size, limit));
    file.seekSync(0, Deno.SeekMode.Start);
    return { bytes: fill(buffer, file), whole: size <= limit };
  });
}

/** Reads the start of a file into a buffer, which the caller can reuse for many files. */
export function readInto(buffer: Uint8Array, path: string): Uint8Array {
  const file = Deno.openSync(path);
  try {
    return fill(buffer, file);
  } finally {
    file.close();
  }
}

/** The last `limit` bytes of a file that coord wrote, as text. Empty if the file does not exist. */
export function readEnd(path: string, limit: number): string {
  if (!statIfPresent(path)?.isFile) return "";
  using file = Deno.openSync(path);
  const buffer = new Uint8Array(Math.min(sizeOf(file), limit));
  file.seekSync(-buffer.length, Deno.SeekMode.End);
  return new TextDecoder().decode(fill(buffer, file));
}

/** Like `readBytes`, but decoded as text. */
export function readExcerpt(path: string, limit: number): Excerpt | undefined {
  const start = readBytes(path, limit);
  if (start === undefined) return undefined;
  const { bytes, whole } = start;
  const text = decodeText(bytes);
  const isGarbled = whole && text.includes("\ufffd") && decodeValidText(bytes) === undefined;
  return { text, whole, isGarbled };
}

/** A whole file as text; undefined when it does not exist. */
export function readTextIfPresent(path: string): string | undefined {
  return readExcerpt(path, Infinity)?.text;
}

export function makeFolder(path: string, mode?: number): void {
  attempt(`create ${path}`, () => {
    if (!statIfPresent(path)?.isDirectory) Deno.mkdirSync(path, { recursive: true, mode });
  });
}

/** Finds a program on a PATH. Like a shell, it skips a folder that it may not search. */
export function findOnPath(name: string, path: string = ""): string | undefined {
  const isFile = (file: string): boolean => {
    try {
      return Deno.statSync(file).isFile;
    } catch {
      return false;
    }
  };
  const folders = path.split(":").filter((folder) => folder.startsWith("/"));
  return folders.map((folder) => `${folder}/${name}`).find(isFile);
}

/**
 * The sorted names in a folder. Any error gives an empty list, so use it only where that is safe.
 */
export function namesIn(folder: string): string[] {
  try {
    return [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
  } catch {
    return [];
  }
}

/**
 * Advances a file's modification time to that of its folder, or by a millisecond if the file is
 * already as new.
 */
export function touch(path: string): void {
  const [own, folder] = [path, parentOf(path)].map((one) => Deno.statSync(one).mtime!.getTime());
  const time = new Date(Math.max(own + 1, folder));
  Deno.utimeSync(path, time, time);
}
