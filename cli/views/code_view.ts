// Lines of code on the screen. Each stands behind its number and a bar, so that none passes as
// coord's words.
import { revealed } from "../../core/escape.ts";
import { fold } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { shortened } from "../../core/words.ts";
import type { Range } from "../../drafts/code/changes.ts";
import { maskSecrets } from "../../drafts/code/mask_secrets.ts";

export interface CodeLine {
  number: number;
  text: string;
  /** Cited, added or removed. A line without a mark is only context. */
  mark?: ">" | "+" | "-";
}

const INKS = { ">": "cyan", "+": "green", "-": "red" } as const;
const MOST_ENCLOSING = 8;
// A comment or a preprocessor line is often written further left than the code around it.
const NO_STATEMENT = /^\s*($|#|\/\/|\/\*|\*)/;
// As in "} else {", or the ") {" after a long list of parameters.
const CONTINUATION = /^\s*([)\]}]|\{\s*$)/;

function withSpaces(line: string): string {
  return line.replaceAll("\t", "    ");
}

function indentOf(line: string): number {
  return withSpaces(line.match(/^[ \t]*/)![0]).length;
}

/**
 * The numbers of the lines that enclose a line, such as those of its class and its function,
 * outermost first.
 */
export function enclosingLines(file: string[], number: number): number[] {
  const enclosing: number[] = [];
  let limit = indentOf(file.slice(number - 1, number + 9).find((line) => line.trim() !== "") ?? "");
  for (let at = number - 1; at > 0 && limit > 0; at--) {
    const line = file[at - 1];
    if (NO_STATEMENT.test(line) || indentOf(line) >= limit) continue;
    if (/\w/.test(line)) enclosing.unshift(at);
    // The statement that a continuation belongs to begins further up, at the same depth.
    limit = indentOf(line) + Number(CONTINUATION.test(line));
  }
  return enclosing.length > MOST_ENCLOSING
    ? enclosing.toSpliced(2, enclosing.length - MOST_ENCLOSING)
    : enclosing;
}

/** A file's lines from `start` to `end`, as far as it has them. */
export function linesIn(
  file: string[],
  { start, end }: Range,
  mark?: CodeLine["mark"],
): CodeLine[] {
  const first = Math.max(1, start);
  return file.slice(first - 1, Math.max(0, end)).map((text, i) => ({
    number: first + i,
    text,
    mark,
  }));
}

/**
 * Some lines that stand at `range` in a file, under the lines that enclose them, with one more on
 * each side.
 */
export function inContext(file: string[], { start, end }: Range, lines: CodeLine[]): CodeLine[] {
  const above = new Set([...enclosingLines(file, start), start - 1]);
  return [
    ...[...above].flatMap((number) => linesIn(file, { start: number, end: number })),
    ...lines,
    ...linesIn(file, { start: end + 1, end: end + 1 }),
  ];
}

/**
 * For each line, its rows on the screen. A line is cut after `longest` characters, since minified
 * code can have millions.
 */
export function codeRows(lines: CodeLine[], screen: Screen, longest: number): string[][] {
  const digits = String(lines.reduce((most, { number }) => Math.max(most, number), 0)).length;
  const room = Math.max(8, screen.width - digits - 5);
  const gutter = (mark: string, number: number | string): string =>
    `${mark} ${String(number).padStart(digits)} │ `;
  // A secret that stands across the cut must be seen whole to be recognised.
  const texts = maskSecrets(lines.map(({ text }) => text.slice(0, 2 * longest + 1000)).join("\n"))
    .split("\n");
  return lines.map(({ number, mark }, at) => {
    const rows = fold(revealed(withSpaces(shortened(texts[at], longest))), room);
    return rows.map((row, i) => {
      const lead = gutter(mark ?? " ", i === 0 ? number : "");
      return (mark ? paint(screen, INKS[mark], lead) + row : paint(screen, "dim", lead + row))
        .trimEnd();
    });
  });
}

/** Like `codeRows`, but a line of context gets only one row. */
export function passageRows(lines: CodeLine[], screen: Screen, longest: number): string[] {
  return codeRows(lines, screen, longest).flatMap((rows, i) =>
    lines[i].mark ? rows : rows.slice(0, 1)
  );
}
