import { eastAsianWidth } from "get-east-asian-width";
import { inert } from "./escape.ts";
import { type Ink, paint, type Screen } from "./screen.ts";
import { charactersOf } from "./words.ts";

// Text in which every character is one column wide: ASCII, and the symbols that coord itself
// prints.
const PLAIN = /^[ -~→…│█]*$/;

function* cells(text: string): Generator<[cluster: string, width: number]> {
  if (PLAIN.test(text)) {
    for (const character of text) yield [character, 1];
    return;
  }
  for (const { segment } of charactersOf(text)) {
    if (/^[\p{Mn}\p{Me}\p{Cf}]+$/u.test(segment)) yield [segment, 0];
    else if (/\p{Emoji_Presentation}|\p{Emoji}\ufe0f/u.test(segment)) yield [segment, 2];
    else yield [segment, eastAsianWidth(segment.codePointAt(0)!)];
  }
}

/** A text's width in terminal columns. The text must hold no control characters or colour codes. */
export function widthOf(text: string): number {
  if (PLAIN.test(text)) return text.length;
  let total = 0;
  for (const [, width] of cells(text)) total += width;
  return total;
}

/** Cuts text into pieces of at most `width` columns, keeping every character. */
export function fold(text: string, width: number): string[] {
  const pieces = [""];
  let used = 0;
  for (const [cluster, size] of cells(text)) {
    if (used > 0 && used + size > width) {
      pieces.push("");
      used = 0;
    }
    pieces[pieces.length - 1] += cluster;
    used += size;
  }
  return pieces;
}

/** Shortens text to `width` columns, with an ellipsis where it was cut. */
export function fit(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  return width < 3 ? "…" : `${fold(text, width - 1)[0].trimEnd()}…`;
}

export function pad(text: string, width: number, side: "left" | "right" = "left"): string {
  const spaces = " ".repeat(Math.max(0, width - widthOf(text)));
  return side === "left" ? text + spaces : spaces + text;
}

/**
 * Splits a text into words. A short phrase in double quotes counts as one word, since it is often a
 * command to copy.
 */
function wordsOf(text: string, width: number): string[] {
  return text.split(/(?<=^| )("[^"]{1,60}"[^ ]*)(?: |$)/).flatMap((part, i) => {
    if (i % 2 === 1) return widthOf(part) <= width ? [part] : part.split(" ");
    return part === "" ? [] : part.replace(/ $/, "").split(" ");
  });
}

/** Breaks text between words. A word wider than the line stays whole, so that it can be copied. */
export function wrap(text: string, width: number): string[] {
  if (width === Infinity || text === "") return [text];
  const lines: string[] = [];
  let used = 0;
  for (const word of wordsOf(text, width)) {
    const size = widthOf(word);
    if (lines.length > 0 && used + 1 + size <= width) {
      lines[lines.length - 1] += ` ${word}`;
      used += 1 + size;
    } else {
      lines.push(word);
      used = size;
    }
  }
  return lines;
}

/** Wraps text beside a label, with later lines indented under the first. */
export function hanging(label: string, text: string, width: number): string[] {
  const indent = widthOf(label);
  return wrap(text, width - indent).map((line, i) => (i === 0 ? label : " ".repeat(indent)) + line);
}

/** Escapes a sentence, wraps it to the screen, and colours it. */
export function paragraph(screen: Screen, text: string, ink?: Ink): string[] {
  return wrap(inert(text), screen.width).map((line) => paint(screen, ink, line));
}

/** A wrapped sentence beside a coloured label. */
export function labelled(screen: Screen, label: string, ink: Ink, text: string): string[] {
  const [first, ...rest] = hanging(" ".repeat(label.length), inert(text), screen.width);
  return [paint(screen, ink, label) + first.slice(label.length), ...rest];
}
