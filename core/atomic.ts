import { attempt } from "./errors.ts";
import { removeIfPresent } from "./files.ts";
import { parentOf } from "./paths.ts";
import { writeAll } from "./streams.ts";

/** The dot keeps an unfinished file out of every reader's `*.md`. */
export const TEMPORARY_PREFIX = ".coord-tmp-";

export interface WriteOptions {
  mode?: number;
  /** Where the unfinished file lies, on the same file system. Default: beside the target. */
  temporaryFolder?: string;
}

export function randomHex(digits: number): string {
  const bytes = crypto.getRandomValues(new Uint8Array(digits / 2));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Makes a change to a folder's names survive a power cut. */
export function syncFolder(folder: string): void {
  using handle = Deno.openSync(folder);
  handle.syncSync();
}

function writeThen(
  commit: (temporary: string, path: string) => void,
  path: string,
  content: string | Uint8Array,
  { mode, temporaryFolder = parentOf(path) }: WriteOptions,
): void {
  const temporary = `${temporaryFolder}/${TEMPORARY_PREFIX}${randomHex(12)}`;
  attempt(`write ${path}`, () => {
    using file = Deno.openSync(temporary, { write: true, createNew: true, mode });
    try {
      writeAll(file, content);
      file.syncSync();
      commit(temporary, path);
    } finally {
      removeIfPresent(temporary);
    }
    syncFolder(parentOf(path));
  });
}

/** Readers see the old content or the new, and a failure leaves the old. */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): void {
  writeThen(Deno.renameSync, path, content, options);
}

/** Readers see the whole file or none. A link refuses a taken name, where a rename overwrites. */
export function createFile(path: string, text: string): void {
  writeThen(Deno.linkSync, path, text, {});
}

/** Appends whole lines in one write, first ending a line that a crash cut short. */
export function appendLines(path: string, lines: string[], mode?: number): void {
  if (lines.length === 0) return;
  attempt(`write ${path}`, () => {
    using file = Deno.openSync(path, { read: true, append: true, create: true, mode });
    const last = Uint8Array.of(0x0a);
    if (file.statSync().size > 0) {
      file.seekSync(-1, Deno.SeekMode.End);
      file.readSync(last);
    }
    writeAll(file, `${last[0] === 0x0a ? "" : "\n"}${lines.join("\n")}\n`);
    file.syncSync();
  });
}
