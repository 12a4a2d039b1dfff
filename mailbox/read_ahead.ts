// Opening files is most of a large walk, so threads fetch the starts of files ahead of it. They parse
// nothing, and the walk never waits for them: what they lack, for whatever reason, it reads itself.
import type { Folder } from "./message.ts";

// Starting a thread takes about as long as opening 3,000 files.
const FILES_WORTH_A_THREAD = 10_000;
const FILES_TO_JUDGE_BY = 500;
const MOST_THREADS = 3;
// Only what is used of it becomes memory.
const SHELF_BYTES = 128 * 1024 * 1024;

/** A folder's entry, with the first bytes of its file if they were fetched. */
export interface Fetched extends Pick<Deno.DirEntry, "name" | "isFile"> {
  start?: Uint8Array;
}

export interface Walk {
  root: string;
  mailboxes: string[];
  folders: Folder[];
  /** How much of each file is wanted. */
  bytes: number;
}

/** What the threads and the walk share. */
interface Shelf {
  /** For each mailbox that was fetched, its index in JSON and then its files' bytes. */
  content: Uint8Array;
  /** The next mailbox that nobody has taken, and the bytes in use. */
  counters: Int32Array;
  /** Where each index starts, and where it ends: 0 until it is there, and -1 if it never will be. */
  places: Int32Array;
}

type Index = Partial<Record<Folder, [name: string, isFile: boolean, size: number][]>>;

/**
 * Returns a function that shelves the next mailbox, and is false when none is left. It names nothing
 * outside itself: a thread gets it as text, since the sweep's worker may not read coord's own files.
 */
function fetcher({ root, mailboxes, folders, bytes }: Walk, shelf: Shelf): () => boolean {
  const [{ content, counters, places }, buffer] = [
    shelf,
    new Uint8Array(shelf.content.length / 16),
  ];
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
  const shelve = (at: number): number => {
    const [mailbox, index]: [string, Index] = [`${root}/${mailboxes[at]}`, {}];
    const present = [...Deno.readDirSync(mailbox)].map(({ name }) => name);
    filled = 0;
    for (const folder of folders.filter((folder) => present.includes(folder))) {
      index[folder] = [...Deno.readDirSync(`${mailbox}/${folder}`)].map((
        { name, isFile },
      ) => [
        name,
        isFile,
        isFile && name.endsWith(".md") ? fetchStart(`${mailbox}/${folder}/${name}`) : 0,
      ]);
    }
    const json = new TextEncoder().encode(JSON.stringify(index));
    const place = places[2 * at] = Atomics.add(counters, 1, json.length + filled);
    content.set(json, place);
    content.set(buffer.subarray(0, filled), place + json.length);
    return place + json.length;
  };
  return () => {
    if (Atomics.load(counters, 1) >= content.length) return false;
    const at = Atomics.add(counters, 0, 1);
    if (at >= mailboxes.length) return false;
    try {
      Atomics.store(places, 2 * at + 1, shelve(at));
    } catch {
      Atomics.store(places, 2 * at + 1, -1);
    }
    return true;
  };
}

function unshelve({ content, places }: Shelf, at: number): Partial<Record<Folder, Fetched[]>> {
  let next = places[2 * at + 1];
  const index: Index = JSON.parse(new TextDecoder().decode(content.slice(places[2 * at], next)));
  return Object.fromEntries(
    Object.entries(index).map(([folder, entries]) => {
      // One copy for them all, since decoding would copy each out of shared memory.
      const bytes = content.slice(next, next += entries.reduce((sum, [, , size]) => sum + size, 0));
      let end = 0;
      return [
        folder,
        entries.map(([name, isFile, size]) => (
          { name, isFile, start: size > 0 ? bytes.subarray(end, end += size) : undefined }
        )),
      ];
    }),
  );
}

/** The threads of one walk. None starts until the walk has seen that the root is large. */
export class ReadAhead implements Disposable {
  #files = 0;
  #started?: { shelf: Shelf; threads: Worker[]; fetchNext: () => boolean };

  constructor(readonly walk: Walk) {}

  /** Tells it that the walk has finished a mailbox of so many files. */
  passed(at: number, files: number): void {
    this.#files += files;
    const left = this.#files / (at + 1) * (this.walk.mailboxes.length - at - 1);
    if (this.#started || this.#files < FILES_TO_JUDGE_BY || left < FILES_WORTH_A_THREAD) return;
    const spareCores = navigator.hardwareConcurrency - 1;
    if (spareCores > 0) this.#start(Math.min(spareCores, MOST_THREADS), at + 1);
  }

  #start(length: number, next: number): void {
    const shelf = {
      content: new Uint8Array(new SharedArrayBuffer(SHELF_BYTES)),
      counters: new Int32Array(new SharedArrayBuffer(8)),
      places: new Int32Array(new SharedArrayBuffer(8 * this.walk.mailboxes.length)),
    };
    shelf.counters[0] = next;
    const program =
      `onmessage = ({ data }) => { for (const next = (${fetcher})(...data); next();); }`;
    const url = `data:text/javascript,${encodeURIComponent(program)}`;
    const threads = Array.from({ length }, () => new Worker(url, { type: "module" }));
    for (const thread of threads) thread.postMessage([this.walk, shelf]);
    this.#started = { shelf, threads, fetchNext: fetcher(this.walk, shelf) };
  }

  /** What there is of the mailbox that the walk has come to. Rather than wait, it fetches another. */
  take(at: number): Partial<Record<Folder, Fetched[]>> {
    if (this.#started === undefined) return {};
    const { shelf, fetchNext } = this.#started;
    const end = (): number => Atomics.load(shelf.places, 2 * at + 1);
    while (end() === 0 && fetchNext());
    return end() > 0 ? unshelve(shelf, at) : {};
  }

  [Symbol.dispose](): void {
    for (const thread of this.#started?.threads ?? []) thread.terminate();
  }
}
