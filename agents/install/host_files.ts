import { editFile } from "../../core/atomic.ts";
import {
  attempt,
  attemptRead,
  type CoordError,
  errorCode,
  failure,
  usageError,
} from "../../core/errors.ts";
import {
  entryAt,
  exists,
  listIfPresent,
  removeIfPresent,
  statIfPresent,
  statTarget,
} from "../../core/files.ts";
import { shortHash } from "../../core/hash.ts";
import { absolute, foldersUpFrom, parentOf, realPath } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { readRecord } from "../../workspace/state/record.ts";
import type { HookEntry, Installation, ListItem } from "../hosts/host.ts";
import {
  type Dialect,
  isRecord,
  JSON_TEXT,
  type JsonPath,
  parseJsonText,
  type TextEditor,
  valueAt,
} from "./json_text.ts";
import { parseTomlText, TOML } from "./toml_text.ts";

/**
 * A record of what an install added to a host's files, so that uninstalling can undo exactly that.
 * Without a receipt, only the hooks are removed.
 */
export interface Receipt {
  hooksFile?: string;
  items: Required<ListItem>[];
  /** The JSON objects and arrays that the install created. */
  containers: JsonPath[];
  /**
   * The files that held no settings before the install: their white space, or null if they did not
   * exist.
   */
  blank: Record<string, string | null>;
  folders: string[];
  allowsSend?: boolean;
  summaryOnly?: boolean;
  hasServer?: boolean;
}

/** Receipts from 0.1.0 can record the created containers in two other fields. */
interface StoredReceipt extends Receipt {
  items: (Required<ListItem> & { inserted?: string })[];
  madeServerList?: boolean;
}

export function readReceipt(path: string): Receipt | undefined {
  const stored = readRecord<StoredReceipt>(path, {
    isValid: ({ items, containers, folders, blank }) =>
      [items, containers, folders].every(Array.isArray) && blank instanceof Object,
    remedy: "remove it; coord then leaves the permissions that it gave",
  });
  if (stored === undefined) return undefined;
  const { madeServerList, ...receipt } = stored;
  if (madeServerList) Object.assign(receipt, { hasServer: true }).containers.push(["mcpServers"]);
  for (const { path, inserted = "" } of receipt.items) {
    receipt.containers.push(
      ...[path.slice(0, 1), path].filter((made) => inserted.includes(made.at(-1)!)),
    );
  }
  return {
    ...receipt,
    items: receipt.items.map(({ file, path, item }) => ({ file, path, item })),
  };
}

export function receiptsFolder({ dataHome }: Account): string {
  return `${dataHome}/coord/hooks`;
}

/** The error for a settings file that coord cannot safely edit. */
export function refuseFile(path: string, cause: string): CoordError {
  return usageError(
    `${path} ${cause}, so it was left as it is`,
    "mend it, and run the command again",
  );
}

/** A file's exact text, including any byte order mark. Undefined if the file does not exist. */
export function readHostFile(path: string): string | undefined {
  const bytes = attemptRead(path, () => statIfPresent(path) && Deno.readFileSync(path));
  try {
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw refuseFile(path, "is not UTF-8");
  }
}

export function parseHostFile(path: string, text: string, dialect: Dialect = "jsonc"): unknown {
  const isToml = path.endsWith(".toml");
  try {
    return isToml ? parseTomlText(text) : parseJsonText(text.trim() ? text : "{}", dialect);
  } catch (error) {
    // Only the position is reported. The parser's message may quote the file, which can hold API
    // keys.
    const { line, column } = error as { line?: number; column?: number };
    const place = line === undefined ? "" : ` (line ${line} column ${column})`;
    throw refuseFile(path, `is not valid ${isToml ? "TOML" : "JSON"}${place}`);
  }
}

function emptyText(path: string): string {
  return /\.(toml|rules|js)$/.test(path) ? "" : "{}\n";
}

function editorOf(path: string): TextEditor {
  return path.endsWith(".toml") ? TOML : JSON_TEXT;
}

/** Writes a file, and returns a function that restores its old content. */
function writeHostFile(path: string, text: string): () => void {
  try {
    // A new file is private, since the host may later store API keys in it.
    return editFile(path, text, exists(path) ? undefined : 0o600);
  } catch (thrown) {
    const isRefused = /^(EROFS|EACCES|EPERM)$/.test(errorCode((thrown as Error).cause) ?? "");
    const link = foldersUpFrom(path).slice(0, 3).find((one) => entryAt(one)?.isSymlink);
    if (!isRefused || link === undefined) throw thrown;
    throw failure(
      `${link} is a link to ${realPath(link)}, which is read-only, so this agent was left as it is`,
      `make the change where that file is generated, as in your Nix configuration; "coord hook install --check" prints the hooks`,
    );
  }
}

export function removeIfEmpty(folder: string): void {
  const isPlain = statTarget(folder) && !Deno.lstatSync(folder).isSymlink;
  if (isPlain && listIfPresent(folder).length === 0) removeIfPresent(folder);
}

/** Pending edits to a host's files. Nothing is written until `save`. */
export class HostFiles {
  readonly receipt: Receipt;
  readonly hadReceipt: boolean;
  readonly #receiptPath: string;
  readonly #before = new Map<string, string | undefined>();
  readonly #after = new Map<string, string>();

  constructor(readonly hooksFile: string, readonly account: Account) {
    this.#receiptPath = `${receiptsFolder(account)}/${shortHash(hooksFile)}.json`;
    const receipt = readReceipt(this.#receiptPath);
    this.hadReceipt = receipt !== undefined;
    this.receipt = receipt ?? { items: [], containers: [], blank: {}, folders: [] };
  }

  text(path: string): string {
    if (!this.#before.has(path)) this.#before.set(path, readHostFile(path));
    const before = this.#before.get(path);
    return this.#after.get(path) ?? (before?.trim() ? before : emptyText(path));
  }

  set(path: string, text: string): void {
    if (text !== this.text(path)) this.#after.set(path, text);
  }

  valueAt(file: string, path: JsonPath): unknown {
    return valueAt(parseHostFile(file, this.text(file)), path);
  }

  #hasMade(container: JsonPath): boolean {
    return this.receipt.containers.some((made) => `${made}` === `${container}`);
  }

  /**
   * Appends a value to the list at `path`, or with `key` adds it to the object there. Missing
   * containers are created.
   */
  add(file: string, path: string[], value: unknown, key?: string): void {
    const found = this.valueAt(file, path);
    if (found === undefined && path.length > 0) {
      if (!this.#hasMade(path)) this.receipt.containers.push(path);
      return this.add(file, path.slice(0, -1), key ? { [key]: value } : [value], path.at(-1));
    }
    if (!(key ? isRecord(found) : Array.isArray(found))) {
      throw refuseFile(file, `has no ${key ? "object" : "list"} at "${path.join(".")}"`);
    }
    this.set(file, editorOf(file).withAdded(this.text(file), path, value, key));
  }

  /** Removes a value, and any enclosing container that coord created and that is now empty. */
  remove(file: string, path: JsonPath): void {
    const editor = editorOf(file);
    const around = path.slice(0, -1);
    this.set(file, editor.withRemoved(this.text(file), path));
    if (
      this.#hasMade(around) && this.valueAt(file, around) &&
      editor.holdsNothing(this.text(file), around)
    ) {
      this.remove(file, around);
    }
  }

  /** The host's hooks and settings as they will be after `save`. */
  installation(entries: HookEntry[]): Installation {
    const { hooksFile } = this;
    const setting = (file: string, ...path: string[]): unknown =>
      this.valueAt(absolute(file, parentOf(hooksFile)), path);
    return { hooksFile, entries, setting, account: this.account };
  }

  /**
   * Each changed file with its new text. The text is undefined for a file that is to be deleted.
   */
  changes(): [path: string, text: string | undefined][] {
    return [...this.#after].map(([path, text]): [string, string | undefined] => {
      const before = this.#before.get(path);
      const blank = before?.trim() ? this.receipt.blank[path] : before ?? null;
      return [path, text === emptyText(path) && blank !== undefined ? blank ?? undefined : text];
    }).filter(([path, text]) => text !== this.#before.get(path));
  }

  /**
   * Writes the edits. An install writes its receipt first, and an uninstall deletes it last, so
   * that either can be repeated after an interruption.
   */
  save(keepsReceipt: boolean): void {
    const { receipt } = this;
    const changes = this.changes();
    // Each new text is parsed first, so that no edit can leave a host with settings that it cannot
    // read.
    for (const [path, text] of changes) {
      if (text && /\.(json|toml)$/.test(path)) parseHostFile(path, text);
    }
    receipt.hooksFile = this.hooksFile;
    for (const [path] of changes) {
      const before = this.#before.get(path);
      if (!before?.trim()) receipt.blank[path] = before ?? null;
      for (let folder = parentOf(path); !statTarget(folder); folder = parentOf(folder)) {
        if (!receipt.folders.includes(folder)) receipt.folders.push(folder);
      }
    }
    // If one file cannot be written, the files before it are restored.
    using undos = new DisposableStack();
    if (!this.hadReceipt) undos.defer(() => this.#removeFolders());
    if (keepsReceipt) {
      undos.defer(editFile(this.#receiptPath, `${JSON.stringify(receipt, null, 2)}\n`, 0o600));
    }
    // A file that coord created may since have become a link into the person's dotfiles. It is then
    // emptied, not deleted.
    const { going = [], staying = [] } = Object.groupBy(
      changes,
      ([path, text]) => text === undefined && !Deno.lstatSync(path).isSymlink ? "going" : "staying",
    );
    for (const [path, text] of staying) undos.defer(writeHostFile(path, text ?? emptyText(path)));
    undos.move();
    for (const [path] of going) attempt(`remove ${path}`, () => removeIfPresent(path));
    if (keepsReceipt) return;
    attempt(`remove ${this.#receiptPath}`, () => {
      removeIfPresent(this.#receiptPath);
      this.#removeFolders();
    });
  }

  /** Removes the folders that the install created, if they are empty. */
  #removeFolders(): void {
    const receipts = parentOf(this.#receiptPath);
    [...this.receipt.folders.toSorted().reverse(), receipts, parentOf(receipts)].forEach(
      removeIfEmpty,
    );
  }
}
