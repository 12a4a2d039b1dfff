import { sleep } from "../../core/time.ts";

export const CTRL_C = "\x03";
export const CTRL_D = "\x04";

// Longer than the gap between the repeats of a held key, and too short to be felt.
const QUIET_MS = 120;

/**
 * Deliberate key presses from the terminal, which is raw until this is disposed. A key counts only
 * when it comes alone and after the question: one that is held, pasted or typed ahead does not.
 */
export class Keyboard implements Disposable {
  #answer?: (key: string) => void;
  /** What was typed since the keyboard was last quiet. */
  #burst = "";
  /** Some of that came while no key was asked for. */
  #typedAhead = false;
  #quiet?: ReturnType<typeof setTimeout>;
  /** Ctrl-C or the end of input. It holds even when it came while no key was asked for. */
  #last?: string;
  readonly #interrupt = (): void => this.#receive(CTRL_C);

  constructor() {
    Deno.stdin.setRaw(true);
    Deno.addSignalListener("SIGTERM", this.#interrupt);
    Deno.addSignalListener("SIGINT", this.#interrupt);
    this.#listen();
  }

  async #listen(): Promise<void> {
    const buffer = new Uint8Array(256);
    while (this.#last === undefined) {
      const read = await Deno.stdin.read(buffer).catch(() => null);
      this.#receive(read === null ? CTRL_D : new TextDecoder().decode(buffer.subarray(0, read)));
    }
  }

  #receive(typed: string): void {
    clearTimeout(this.#quiet);
    this.#last ??= [CTRL_C, CTRL_D].find((key) => typed.includes(key));
    if (this.#last !== undefined) return this.#answer?.(this.#last);
    this.#burst += typed;
    this.#typedAhead ||= this.#answer === undefined;
    this.#quiet = setTimeout(() => {
      const key = this.#burst.replace(/(?<=.)[\r\n]$/, "");
      if (key.length === 1 && !this.#typedAhead) this.#answer?.(key);
      this.#burst = "";
      this.#typedAhead = false;
    }, QUIET_MS);
  }

  /** Takes in what was typed while coord was busy. Call it before showing the next question. */
  async drain(): Promise<void> {
    await sleep(30);
  }

  async next(): Promise<string> {
    const key = this.#last ?? await new Promise<string>((resolve) => this.#answer = resolve);
    this.#answer = undefined;
    return key;
  }

  [Symbol.dispose](): void {
    Deno.removeSignalListener("SIGTERM", this.#interrupt);
    Deno.removeSignalListener("SIGINT", this.#interrupt);
    Deno.stdin.setRaw(false);
  }
}
