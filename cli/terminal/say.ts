import { inert } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import { type Ink, paint } from "../../core/screen.ts";
import { type Column, table } from "../../core/table.ts";
import { print, stdoutScreen } from "./output.ts";

/** Prints a sentence: made inert, and wrapped to the terminal. */
export function say(text: string, ink?: Ink): void {
  print(paragraph(stdoutScreen(), text, ink));
}

/** Prints a command to type. It is never broken, so that it can be copied. */
export function suggest(command: string, label: string = "Next"): void {
  print([`${label}: ${paint(stdoutScreen(), "cyan", inert(command))}`]);
}

/** A line for each row. A pipe gets no heading, so that every line starts with an id or a name. */
export function listLines(columns: Column[], rows: string[][]): string[] {
  return table(columns, rows, stdoutScreen()).slice(Deno.stdout.isTerminal() ? 0 : 1);
}

export function printList(columns: Column[], rows: string[][]): void {
  print(listLines(columns, rows));
}
