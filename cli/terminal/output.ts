import { failure } from "../../core/errors.ts";
import { inert, inertJson } from "../../core/escape.ts";
import type { Screen } from "../../core/screen.ts";
import { writeAll } from "../../core/streams.ts";
import { variable } from "../environment.ts";
import { clearProgress } from "./progress.ts";

/** The reader has gone, as after `| head`. The command ends without a word. */
export class ClosedPipe extends Error {}

/** Returns only after every byte was written. */
export function write(text: string): void {
  clearProgress();
  try {
    writeAll(Deno.stdout, text);
  } catch (error) {
    throw error instanceof Deno.errors.BrokenPipe
      ? new ClosedPipe()
      : failure("write the output", error);
  }
}

/** Writes lines that are inert already. */
export function print(lines: string[]): void {
  write(lines.map((line) => `${line}\n`).join(""));
}

export function printJson(value: unknown): void {
  write(`${inertJson(value, 2)}\n`);
}

/** Like `print`, to stderr. If that is closed too, there is nobody left to tell. */
export function printAside(lines: string[]): void {
  try {
    clearProgress();
    writeAll(Deno.stderr, lines.map((line) => `${line}\n`).join(""));
  } catch {
    // See above.
  }
}

export function warn(message: string): void {
  printAside([`coord: ${inert(message)}`]);
}

export function stdoutScreen(): Screen {
  if (!Deno.stdout.isTerminal()) return { width: Infinity, height: Infinity, colour: false };
  // A terminal that was never given a size reports zeroes.
  const { columns, rows } = Deno.consoleSize();
  const colour = variable("NO_COLOR") === undefined && variable("TERM") !== "dumb";
  return { width: columns || 80, height: rows || 24, colour };
}

/** For output that is meant to fit a screen even in a pipe. */
export function boundedScreen(): Screen {
  const screen = stdoutScreen();
  return screen.width === Infinity ? { ...screen, width: 80, height: 24 } : screen;
}
