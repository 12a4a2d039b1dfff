// A real pseudo-terminal, from script(1).
import assert from "node:assert/strict";
import { COORD, inTime, until } from "./world.ts";

export const quote = (words) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
// deno-lint-ignore no-control-regex
const withoutColour = (text) => text.replace(/\x1b\[[\d;?]*[a-zA-Z]/g, "");

export class Terminal {
  raw = "";
  #seen = 0;

  /** `shell` wraps the quoted command line in more shell code. */
  constructor(
    world,
    args,
    { columns = 80, rows = 24, shell = (line) => `exec ${line}`, program = COORD, ...options } = {},
  ) {
    const words = typeof args === "string" ? args.split(" ").filter(Boolean) : args;
    const line = `stty cols ${columns} rows ${rows}; ${shell(quote([...program, ...words]))}`;
    const script = Deno.build.os === "darwin"
      ? ["script", "-q", "/dev/null", "sh", "-c", line]
      : ["script", "-qefc", line, "/dev/null"];
    const env = { SHELL: "/bin/sh", TERM: "xterm", ...options.env };
    this.child = world.spawn(script, { ...options, env, stdin: "piped", stderr: "null" });
    this.keyboard = this.child.stdin.getWriter();
    this.reading = (async () => {
      for await (const text of this.child.stdout.pipeThrough(new TextDecoderStream())) {
        this.raw += text;
      }
      this.ended = true;
    })();
  }

  get text() {
    return withoutColour(this.raw).replaceAll("\r\n", "\n");
  }

  /** Waits for output that is newer than what the last call matched. */
  async expect(pattern) {
    await until(pattern, () => this.ended || pattern.test(this.text.slice(this.#seen)));
    const match = this.text.slice(this.#seen).match(pattern);
    assert.ok(match, `${pattern} is not in:\n${this.text}`);
    this.#seen += match.index + match[0].length;
  }

  type(keys) {
    return this.keyboard.write(new TextEncoder().encode(keys));
  }

  async finish() {
    const ending = Promise.all([this.child.status, this.reading]);
    const [{ code }] = await inTime("the command on the terminal", ending);
    await this.keyboard.close().catch(() => {});
    // Sentences are wrapped to the terminal, so `flat` joins them again.
    return { code, text: this.text, raw: this.raw, flat: this.text.replace(/\s+/g, " ") };
  }
}

export function onTerminal(world, args, options) {
  return new Terminal(world, args, options).finish();
}

/** Runs a command that asks once, does `meanwhile` while it waits, and answers. */
export async function answering(world, args, { answer = "y\n", meanwhile, ...options } = {}) {
  const terminal = new Terminal(world, args, options);
  await terminal.expect(/\[y\/N\] /);
  await meanwhile?.();
  await terminal.type(answer);
  return await terminal.finish();
}
