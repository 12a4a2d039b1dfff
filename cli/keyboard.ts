import { sleep } from "../core/time.ts";

export const CTRL_C = "\x03";
export const CTRL_D = "\x04";

/** Single keys from the terminal, which is raw until this is disposed. */
export class Keyboard implements Disposable {
  #waiting?: (key: string) => void;
  /** Ctrl-C or the end of input. It holds even when it came while no key was asked for. */
  #last?: string;
  readonly #onTerminate = (): void => this.#press(CTRL_C);

  constructor() {
    Deno.stdin.setRaw(true);
    Deno.addSignalListener("SIGTERM", this.#onTerminate);
    Deno.addSignalListener("SIGINT", this.#onTerminate);
    this.#listen();
  }

  async #listen(): Promise<void> {
    const buffer = new Uint8Array(256);
    while (this.#last === undefined) {
      const read = await Deno.stdin.read(buffer).catch(() => null);
      const typed = read === null ? CTRL_D : new TextDecoder().decode(buffer.subarray(0, read));
      // Several bytes at once are an arrow key or a paste, and decide nothing.
      this.#press(
        [CTRL_C, CTRL_D].find((key) => typed.includes(key)) ?? typed.replace(/(?<=.)[\r\n]+$/, ""),
      );
    }
  }

  #press(key: string): void {
    if (key === CTRL_C || key === CTRL_D) this.#last ??= key;
    this.#waiting?.(key);
    this.#waiting = undefined;
  }

  /** Drops what was typed ahead, so that a key held too long cannot decide on an unseen draft. */
  async settle(): Promise<void> {
    await sleep(30);
  }

  next(): Promise<string> {
    return this.#last
      ? Promise.resolve(this.#last)
      : new Promise((resolve) => this.#waiting = resolve);
  }

  [Symbol.dispose](): void {
    Deno.removeSignalListener("SIGTERM", this.#onTerminate);
    Deno.removeSignalListener("SIGINT", this.#onTerminate);
    Deno.stdin.setRaw(false);
  }
}
