import { dirname, relative } from "node:path";
import { decodeText } from "../../core/decode.ts";
import { cannot, errorCode } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { baseName, parentOf } from "../../core/paths.ts";
import { filesOf } from "../../drafts/code/commit_files.ts";
import { maskPrivateKeys } from "../../drafts/code/credentials.ts";
import { readBlobs } from "./blobs.ts";
import { type Contents, contentsOf } from "./contents.ts";
import { scratchFolder } from "./scratch.ts";
import type { Source } from "./source.ts";

// A snapshot is a private copy of one commit's files. They are written straight from git's objects,
// so no filter, attribute or hook runs.

export interface Snapshot {
  top: string;
  /** The paths of its files, relative to `top`. */
  paths: Set<string>;
  /** The tracked files and submodules that it lacks. */
  omitted: Contents["omitted"];
}

// The errors with which a volume can refuse a file name that `contentsOf` had accepted.
const UNFIT_NAME = ["EEXIST", "EISDIR", "ENOTDIR", "ENAMETOOLONG", "EINVAL", "EILSEQ"];

function withoutPrivateKeys(content: Uint8Array): Uint8Array {
  const text = decodeText(content);
  const safe = maskPrivateKeys(text);
  return safe === text ? content : new TextEncoder().encode(safe);
}

/** Copies the chosen files of a commit into a new folder. */
export async function takeSnapshot(
  top: string,
  { listing, omitted, targets }: Contents,
  signal: AbortSignal,
): Promise<Snapshot> {
  const snapshot: Snapshot = { top, paths: new Set(), omitted: new Map(omitted) };
  const folders = new Set<string>();
  const create = (path: string, write: (place: string) => void): void => {
    signal.throwIfAborted();
    try {
      const folder = parentOf(`${top}/${path}`);
      if (!folders.has(folder)) Deno.mkdirSync(folder, { recursive: true });
      folders.add(folder);
      write(`${top}/${path}`);
      snapshot.paths.add(path);
    } catch (error) {
      if (!UNFIT_NAME.includes(errorCode(error) ?? "")) throw cannot(`copy ${path}`, error);
      snapshot.omitted.set(path, "with a name that the volume cannot hold");
    }
  };

  makeFolder(top);
  for (const git of listing.commits.keys()) {
    const own = [...listing.files].filter(([path, file]) =>
      file.git === git && file.kind !== "link" && !omitted.has(path)
    );
    await readBlobs(git, own.map(([, { blob }]) => blob), (content, i) => {
      const [path, { kind }] = own[i];
      const options = { createNew: true, mode: kind === "program" ? 0o755 : undefined };
      create(path, (place) => Deno.writeFileSync(place, withoutPrivateKeys(content), options));
    });
  }
  // Links come last and point straight at their final targets, so that none can lead out.
  for (const [link, target] of targets) {
    create(link, (place) => Deno.symlinkSync(relative(dirname(link), target) || ".", place));
  }
  return snapshot;
}

/**
 * One snapshot for several runs. It is created when the first run needs it, and removed when the
 * last run has ended.
 */
export class SharedSnapshot {
  readonly #sources: Source[] = [];
  readonly #stack = new AsyncDisposableStack();
  #users = 0;
  #made?: Promise<Snapshot>;

  /**
   * Adds a run. In a repository with several packages, a file that any run's rules forbid is left
   * out for all.
   */
  join(source: Source): void {
    this.#users++;
    if (!this.#sources.includes(source)) this.#sources.push(source);
  }

  open(signal: AbortSignal): Promise<Snapshot> {
    return this.#made ??= this.#make(signal);
  }

  async #make(signal: AbortSignal): Promise<Snapshot> {
    const [first] = this.#sources;
    const forbids = (path: string): boolean =>
      this.#sources.some(({ setup }) => setup.forbids(path));
    const contents = await contentsOf(filesOf(first.git, first.commit), forbids);
    return takeSnapshot(
      `${scratchFolder(this.#stack)}/${baseName(first.git.top)}`,
      contents,
      signal,
    );
  }

  async leave(): Promise<void> {
    if (--this.#users === 0) await this.#stack.disposeAsync();
  }
}
