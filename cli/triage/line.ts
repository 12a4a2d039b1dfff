import { Input } from "@earendil-works/pi-tui";
import { inert, isInert } from "../../core/escape.ts";

// The TUI library's input drops newlines and expands tabs, so each is replaced by its Unicode
// symbol while the line is edited.
const NEWLINE = "␤";
const TAB = "␉";

function pictured(text: string): string {
  return text.replace(/\r\n?|\n/g, NEWLINE).replaceAll("\t", TAB);
}

/** Whether a text can be edited on one line and come back unchanged. */
export function fitsALine(text: string): boolean {
  return isInert(text.replace(/[\n\t]/g, "")) && !text.includes(NEWLINE) && !text.includes(TAB);
}

/** A line that a person is typing, with the usual editing keys. */
export class Line {
  readonly #input: Input;

  constructor(label: string, initial: string = "") {
    this.#input = new Input({ prompt: label });
    this.#input.focused = true;
    this.paste(initial);
  }

  get text(): string {
    return this.#input.getValue().replaceAll(NEWLINE, "\n").replaceAll(TAB, "\t");
  }

  press(key: string): void {
    this.#input.handleInput(key === "\t" ? TAB : key);
  }

  paste(text: string): void {
    this.#input.handleInput(`\x1b[200~${inert(pictured(text))}\x1b[201~`);
  }

  render(width: number): string {
    return this.#input.render(width)[0];
  }
}
