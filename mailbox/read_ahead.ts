// Opening files takes most of the time in a large root, so worker threads read the start of each
// file ahead of the main thread. They parse nothing. The main thread never waits for them, and
// reads whatever they have not fetched.
import type { Folder } from "./message.ts";

// Starting a thread takes about as long as opening 3,000 files.
const FILES_WORTH_A_THREAD = 10_000;
const FILES_TO_JUDGE_BY = 500;
const MOST_THREADS = 3;
// The size of the shared buffer. The system provides its memory only as it fills.
const SHELF_BYTES = 128 * 1024 * 1024;

/** A folder entry, with the first bytes of its file if a thread fetched them. */
export interface Fetched extends Pick<Deno.DirEntry, "name" | "isFile"> {
  start?: Uint8Array;
}

/** The folders that one reading of the mail goes through. */
export interface Walk {
  root: string;
  mailboxes: string[];
  folders: Folder[];
  /** How many bytes of each file to fetch. */
  bytes: number;
}

/** The shared memory through which the threads hand their results to the main thread. */
interface SharedBuffers {
  /** For each fetched mailbox, its index as JSON, followed by its files' bytes. */
  content: Uint8Array;
  /** One number: the index of the next mailbox that no thread has taken. */
  next: Int32Array;
  /** One number: how many bytes of `content` are in use. */
  used: Int32Array;
  /** The offset in `content` at which each mailbox's index starts. */
  starts: Int32Array;
  /**
   * The offset at which each index ends. It is 0 until the mailbox is fetched, and -1 if that
   * failed.
   */
  ends: Int32Array;
}

type Listed = [name: string, isFile: boolean, size: number];
type Index = Partial<Record<Folder, Listed[]>>;

/**
 * Returns a function that fetches the next mailbox, and returns false when none is left. This
 * function must use nothing outside itself: the threads get it as source text, since the sweep's
 * worker may not read coord's own files.
 */
function fetcher({ root, mailboxes, folders, bytes }: Walk, shared: SharedBuffers): () => boolean {
  const { content, next, used, starts, ends } = shared;
  const buffer = new Uint8Array(content.length / 16);
  const start = new Uint8Array(bytes);
  let filled = 0;
  const fetchStart = (path: string): number => {
    if (filled + bytes > buffer.length) return 0;
    const file = Deno.openSync(path);
    try {
      const size = file.readSync(start) ?? 0;
      buffer.set(start, filled);
      filled += size;
      return size;
    } finally {
      file.close();
    }
  };
  const fetchMailbox = (at: number): number => {
    const mailbox = `${root}/${mailboxes[at]}`;
    const index: Index = {};
    const present = [...Deno.readDirSync(mailbox)].map(({ name }) => name);
    filled = 0;
    for (const folder of folders.filter((folder) => present.includes(folder))) {
      index[folder] = [...Deno.readDirSync(`${mailbox}/${folder}`)]
        .map(({ name, isFile }) => [
          name,
          isFile,
          isFile && name.endsWith(".md") ? fetchStart(`${mailbox}/${folder}/${name}`) : 0,
        ]);
    }
    const json = new TextEncoder().encode(JSON.stringify(index));
    const place = starts[at] = Atomics.add(used, 0, json.length + filled);
    content.set(json, place);
    content.set(buffer.subarray(0, filled), place + json.length);
    return place + json.length;
  };
  return () => {
    if (Atomics.load(used, 0) >= content.length) return false;
    const at = Atomics.add(next, 0, 1);
    if (at >= mailboxes.length) return false;
    try {
      Atomics.store(ends, at, fetchMailbox(at));
    } catch {
      Atomics.store(ends, at, -1);
    }
    return true;
  };
}

function readFetched(
  { content, starts, ends }: SharedBuffers,
  at: number,
): Partial<Record<Folder, Fetched[]>> {
  const index: Index = JSON.parse(new TextDecoder().decode(content.slice(starts[at], ends[at])));
  const total = Object.values(index).flat().reduce((sum, entry) => sum + entry[2], 0);
  // The bytes are copied out of shared memory once, since decoding would otherwise copy each file
  // separately.
  const bytes = content.slice(ends[at], ends[at] + total);
  let offset = 0;
  const fetched = (entry: Listed): Fetched => {
    const size = entry[2];
    offset += size;
    return {
      name: entry[0],
      isFile: entry[1],
      start: size > 0 ? bytes.subarray(offset - size, offset) : undefined,
    };
  };
  return Object.fromEntries(
    Object.entries(index).map(([folder, entries]) => [folder, entries.map(fetched)]),
  );
}

/**
 * The read-ahead threads of one reading. None starts until the reading has shown that the root is
 * large.
 */
export class ReadAhead implements Disposable {
  #files = 0;
  #started?: { shared: SharedBuffers; threads: Worker[]; fetchNext: () => boolean };

  constructor(readonly walk: Walk) {}

  /**
   * Reports that the mailbox at index `at` was read, and held this many files. That may start the
   * threads.
   */
  passed(at: number, files: number): void {
    this.#files += files;
    const left = this.#files / (at + 1) * (this.walk.mailboxes.length - at - 1);
    if (this.#started || this.#files < FILES_TO_JUDGE_BY || left < FILES_WORTH_A_THREAD) return;
    const spareCores = navigator.hardwareConcurrency - 1;
    if (spareCores > 0) this.#start(Math.min(spareCores, MOST_THREADS), at + 1);
  }

  #start(length: number, next: number): void {
    const integers = (count: number): Int32Array =>
      new Int32Array(new SharedArrayBuffer(4 * count));
    const shared = {
      content: new Uint8Array(new SharedArrayBuffer(SHELF_BYTES)),
      next: integers(1).fill(next),
      used: integers(1),
      starts: integers(this.walk.mailboxes.length),
      ends: integers(this.walk.mailboxes.length),
    };
    const program =
      `onmessage = ({ data }) => { for (const next = (${fetcher})(...data); next();); }`;
    const url = `data:text/javascript,${encodeURIComponent(program)}`;
    const threads = Array.from({ length }, () => new Worker(url, { type: "module" }));
    for (const thread of threads) thread.postMessage([this.walk, shared]);
    this.#started = { shared, threads, fetchNext: fetcher(this.walk, shared) };
  }

  /**
   * What the threads have fetched of the mailbox at index `at`. Instead of waiting for it, this
   * thread fetches a later one.
   */
  take(at: number): Partial<Record<Folder, Fetched[]>> {
    if (this.#started === undefined) return {};
    const { shared, fetchNext } = this.#started;
    const end = (): number => Atomics.load(shared.ends, at);
    while (end() === 0 && fetchNext());
    return end() > 0 ? readFetched(shared, at) : {};
  }

  [Symbol.dispose](): void {
    for (const thread of this.#started?.threads ?? []) thread.terminate();
  }
}
