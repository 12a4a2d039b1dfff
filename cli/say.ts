import { inert } from "../core/escape.ts";
import { wrap } from "../core/layout.ts";
import { type Ink, paint } from "../core/screen.ts";
import { print, stdoutScreen } from "./output.ts";

/** Prints a sentence: made inert, and wrapped to the terminal. */
export function say(text: string, ink?: Ink): void {
  const screen = stdoutScreen();
  print(wrap(inert(text), screen.width).map((line) => paint(screen, ink, line)));
}

/** Prints a command to type. It is never broken, so that it can be copied. */
export function suggest(command: string, label: string = "Next"): void {
  print([`${label}: ${paint(stdoutScreen(), "cyan", inert(command))}`]);
}
