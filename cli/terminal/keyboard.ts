import process from "node:process";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { wrap } from "../../core/layout.ts";
import { paint } from "../../core/screen.ts";
import { sleep } from "../../core/time.ts";
import { stdoutScreen, write } from "./output.ts";

export const CTRL_C = "\x03";
const CTRL_D = "\x04";

// Longer than the gap between the repeats of a held key, and too short to be felt.
const QUIET_MS = 120;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

export interface LineOptions {
  /** Text to start from. */
  initial?: string;
  /** What Tab completes. */
  words?: string[];
}

/** What was typed, and whether Enter ended it rather than Escape, Ctrl-C or the end of input. */
export interface TypedLine {
  text: string;
  entered: boolean;
}

/**
 * Deliberate key presses and lines from the terminal, which is raw until this is disposed. A key
 * counts only when it comes alone and after the question: one that is held, pasted or typed ahead
 * does not. It reads Node's stdin, since Deno's cannot be paused for an editor.
 */
export class Keyboard implements Disposable {
  /** Ctrl-C or the end of input. It holds even when it came while nothing was asked. */
  ended?: string;
  /** Whoever waits for input: told of each piece at once, and of a whole burst once it is quiet. */
  #asker?: {
    piece(typed: string, isFirst: boolean): void;
    burst(typed: string): void;
    end(): void;
  };
  #burst = "";
  /** Some of the burst came while nothing was asked. */
  #typedAhead = false;
  #quiet?: ReturnType<typeof setTimeout>;
  #isLent = false;
  readonly #interrupt = (): void => this.#isLent ? undefined : this.#end(CTRL_C);

  constructor() {
    for (const signal of SIGNALS) Deno.addSignalListener(signal, this.#interrupt);
    process.stdin.setRawMode(true).setEncoding("utf8")
      .on("data", (typed: string) => this.#receive(typed))
      .on("end", () => this.#end(CTRL_D))
      .on("error", () => this.#end(CTRL_D));
  }

  #end(key: string): void {
    this.ended ??= key;
    this.#asker?.end();
  }

  #receive(typed: string): void {
    clearTimeout(this.#quiet);
    const isFirst = this.#burst === "";
    this.#burst += typed;
    this.#typedAhead ||= this.#asker === undefined;
    this.#quiet = setTimeout(() => {
      const burst = this.#burst;
      const typedAhead = this.#typedAhead;
      [this.#burst, this.#typedAhead] = ["", false];
      this.#asker?.burst(typedAhead ? "" : burst);
    }, QUIET_MS);
    this.#asker?.piece(typed.split(CTRL_C)[0], isFirst);
    if (typed.includes(CTRL_C)) this.#end(CTRL_C);
  }

  /** Takes in what was typed while coord was busy. Call it before showing the next question. */
  async drain(): Promise<void> {
    await sleep(30);
  }

  /** One key. The `eager` ones only open a prompt, so they count at once, and typing can go on. */
  async next(eager: string = ""): Promise<string> {
    const { promise, resolve } = Promise.withResolvers<string>();
    this.#asker = {
      piece: (typed, isFirst) => {
        if (typed.includes(CTRL_D)) this.#end(CTRL_D);
        else if (isFirst && typed.length === 1 && eager.includes(typed)) resolve(typed);
      },
      burst(typed) {
        const key = typed.replace(/(?<=.)[\r\n]$/, "");
        if (key.length === 1) resolve(key);
      },
      end: () => resolve(this.ended!),
    };
    const key = this.ended ?? await promise;
    this.#asker = undefined;
    return key;
  }

  /** A line, with the runtime's editing keys. Pasted lines are all part of it. */
  async line(prompt: string, { initial = "", words = [] }: LineOptions = {}): Promise<TypedLine> {
    const input = new PassThrough();
    const completer = (
      line: string,
    ): [string[], string] => [words.filter((word) => word.startsWith(line)), line];
    const editor = createInterface({
      input,
      output: process.stdout,
      prompt,
      terminal: true,
      historySize: 0,
      completer,
    });
    const lines: string[] = [];
    const { promise, resolve } = Promise.withResolvers<boolean>();
    editor.on("line", (line) => lines.push(line)).on("close", () => resolve(false));
    this.#asker = {
      piece: (typed) => typed === "\x1b" ? resolve(false) : input.write(typed),
      burst: () => lines.length > 0 && editor.line === "" && resolve(true),
      end: () => resolve(false),
    };
    editor.prompt();
    editor.write(initial);
    const entered = this.ended === undefined && await promise;
    this.#asker = undefined;
    const text = [...lines, editor.line].join("\n").trim();
    editor.close();
    if (!entered) process.stdout.write("\n");
    return { text, entered };
  }

  /** Lets another program have the terminal, and Ctrl-C with it. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    process.stdin.pause().setRawMode(false);
    this.#isLent = true;
    try {
      await this.drain();
      return await use();
    } finally {
      await this.drain();
      this.#isLent = false;
      process.stdin.setRawMode(true).resume();
    }
  }

  [Symbol.dispose](): void {
    for (const signal of SIGNALS) Deno.removeSignalListener(signal, this.#interrupt);
    process.stdin.pause().setRawMode(false);
  }
}

/** Shows the keys that are offered, and waits for one of them, Ctrl-C or Ctrl-D. */
export async function askKey(
  keyboard: Keyboard,
  offer: string,
  keys: string,
  eager?: string,
): Promise<string> {
  const screen = stdoutScreen();
  write(`${paint(screen, "cyan", wrap(offer, screen.width - 1).join("\n"))} `);
  while (true) {
    const key = await keyboard.next(eager);
    if (!keyboard.ended && !keys.includes(key)) continue;
    write("\n");
    return key;
  }
}
