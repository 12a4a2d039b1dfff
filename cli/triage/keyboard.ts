import process from "node:process";
import { StdinBuffer } from "@earendil-works/pi-tui";

// The pause that ends a burst of keys. It is longer than the gap between a held key's repeats, and
// too short to notice.
const QUIET_MS = 120;

// How long to wait for the rest of an escape sequence. Over a slow link, one key's bytes can arrive
// apart.
const ESCAPE_MS = 100;
const SEQUENCE_MS = 500;

// Home and End as tmux and the Linux console send them, which the library does not know.
const SAME_KEYS: Record<string, string> = { "\x1b[1~": "\x1b[H", "\x1b[4~": "\x1b[F" };

export const ENTER = /^[\r\n]$/;

/** A run of keys that arrived with no pause between them. */
export interface Burst {
  keys: string[];
  /**
   * Whether any of it was pasted, or typed while coord was busy, and so not in response to the
   * screen.
   */
  isBlind: boolean;
}

export interface KeyListener {
  /** Called at once with the keys from one read. */
  onKeys(keys: string[], burst: Burst): void;
  onPaste(text: string): void;
  /**
   * Called when a burst has ended. Only then is it known whether a key was pressed alone, and not
   * held down or pasted.
   */
  onQuiet(burst: Burst): void;
  onEnd(): void;
}

/**
 * Reads keys from the terminal in raw mode. It uses Node's stdin, since Deno's cannot be paused
 * while an editor runs.
 */
export class Keyboard {
  #burst: Burst = { keys: [], isBlind: false };
  #read?: string[];
  #quiet?: ReturnType<typeof setTimeout>;

  constructor(readonly listener: KeyListener) {
    const splitter = new StdinBuffer({ timeout: SEQUENCE_MS, escapeTimeout: ESCAPE_MS });
    // A lone Escape arrives later than its read, once it is clear that no sequence follows.
    splitter.on("data", (sent) => {
      const key = SAME_KEYS[sent] ?? sent;
      if (this.#read) this.#read.push(key);
      else this.#pass([key]);
    });
    splitter.on("paste", (text) => {
      this.blind();
      listener.onPaste(text);
    });
    process.stdin.setEncoding("utf8").on("end", () => listener.onEnd()).on(
      "error",
      () => listener.onEnd(),
    )
      .on("data", (typed: string) => {
        const keys = this.#read = [];
        splitter.process(typed);
        this.#read = undefined;
        this.#pass(keys);
      });
  }

  #pass(keys: string[]): void {
    const burst = this.#burst;
    for (const key of keys) burst.keys.push(key);
    clearTimeout(this.#quiet);
    this.#quiet = setTimeout(() => {
      this.#burst = { keys: [], isBlind: false };
      this.listener.onQuiet(burst);
    }, QUIET_MS);
    if (keys.length > 0) this.listener.onKeys(keys, burst);
  }

  /** Marks the current burst as blind, so that none of its keys decides anything. */
  blind(): void {
    this.#burst.isBlind = true;
  }

  start(): void {
    process.stdin.setRawMode(true).resume();
  }

  stop(): void {
    process.stdin.pause().setRawMode(false);
  }
}
