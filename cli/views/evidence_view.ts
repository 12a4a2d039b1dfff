// The lines that a text cites, and the changes to the files that it names.
import { revealed, revealedLines } from "../../core/escape.ts";
import { fold, paragraph } from "../../core/layout.ts";
import type { Measured } from "../../core/measured.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { counted, shortened, someOf } from "../../core/words.ts";
import { type Diff, diffOf } from "../../drafts/code/changes.ts";
import {
  type Evidence,
  evidenceIn,
  firstCitedLines,
  mergedQuotes,
  type Quote,
} from "../../drafts/code/evidence.ts";
import type { DraftChecks } from "../../drafts/written/examine.ts";
import { objectionOf } from "../../drafts/written/second_reading.ts";
import type { Fields } from "../../mailbox/render.ts";
import { type CodeLine, codeRows, inContext, linesIn, passageRows } from "./code_view.ts";
import { quoted } from "./message_view.ts";

/** How much is printed: the most cited or changed lines, and the most characters of each. */
interface Limits {
  lines: number;
  characters: number;
}

/** The limits for what the person must read before they can send a draft. */
const SHORT_LIMITS: Limits = { lines: 60, characters: 400 };
const FULL_LIMITS: Limits = { lines: 5000, characters: 20_000 };

export interface EvidenceViewOptions {
  screen: Screen;
  /** A hint on how to see more, such as "v shows all". If it is given, the smaller limits apply. */
  more?: string;
}

function limitsOf({ more }: EvidenceViewOptions): Limits {
  return more === undefined ? FULL_LIMITS : SHORT_LIMITS;
}

/** A sentence with a path in it, which may be wider than the screen. */
function sentence(screen: Screen, text: string, ink: Ink): string[] {
  return paragraph({ ...screen, colour: false }, text).flatMap((line) => fold(line, screen.width))
    .map((line) => paint(screen, ink, line));
}

function quoteLines(quote: Quote, options: EvidenceViewOptions): string[] {
  const { screen } = options;
  const { path, start, end, lastShown = end, file, fault, ambiguity } = quote;
  const lines = `${start}${end > start ? `-${end}` : ""}`;
  const place = ambiguity
    ? `${ambiguity.written}:${lines}, which fits ${ambiguity.fits} files. One is ${path}`
    : `${path}:${lines}`;
  const range = { start, end: lastShown };
  return [
    ...fault
      ? sentence(screen, `It cites ${revealed(place)}, but ${fault}.`, "red")
      : sentence(screen, `It cites ${revealed(place)}:`, "bold"),
    ...file
      ? passageRows(
        inContext(file, range, linesIn(file, range, ">")),
        screen,
        limitsOf(options).characters,
      )
      : [],
  ];
}

/**
 * Says what the limits leave out of the evidence, as a sentence without its full stop. Undefined if
 * they leave out nothing.
 */
function omissionFrom(
  { quotes, isCut }: Evidence,
  { lines, characters }: Limits,
): string | undefined {
  const { shown, left } = firstCitedLines(quotes, lines);
  if (left > 0) {
    return `It cites ${counted(left, "more line")} than ${left > 1 ? "are" : "is"} shown here`;
  }
  if (isCut) return "It is too long for all that it cites to be shown";
  const isLong = shown.some(({ file, start, end }) =>
    file?.slice(start - 1, end).some((line) => shortened(line, characters) !== line)
  );
  return isLong ? "It cites a line that is too long to be shown here" : undefined;
}

/** Why the screen cannot show all that a draft cites. Undefined if it can. */
export function unseenEvidence(evidence: Measured<Evidence>): string | undefined {
  return evidence.known
    ? omissionFrom(evidence.value, SHORT_LIMITS)
    : "What it cites cannot be shown";
}

/**
 * Shows the lines that a text cites. It never says that the text is right, since a real line may
 * not support the claim.
 */
export function evidenceLines(
  evidence: Measured<Evidence>,
  options: EvidenceViewOptions,
): string[] {
  const { screen, more } = options;
  const caution = (text: string): string[] => paragraph(screen, text, "magenta");
  if (!evidence.known) return caution(`What it cites cannot be shown: ${evidence.reason}.`);
  const { quotes, missingFiles } = evidence.value;
  const limits = limitsOf(options);
  const omission = omissionFrom(evidence.value, limits);
  return [
    ...quotes.length === 0 && !omission ? caution("It cites no line of code.") : [],
    ...firstCitedLines(quotes, limits.lines).shown.flatMap((quote) => quoteLines(quote, options)),
    ...omission ? caution(`${omission}${more ? `: ${more}` : ""}.`) : [],
    ...missingFiles.length > 0
      ? caution(`It names what its commit lacks: ${someOf(missingFiles, 5)}.`)
      : [],
  ];
}

/** A diff's changed lines, up to a limit, each hunk under the lines that enclose it now. */
function diffLines(
  { before, after, hunks }: Diff,
  most: number,
): { lines: CodeLine[]; left: number } {
  let room = most;
  let lastContext = 0;
  const lines = hunks.flatMap(({ removed, added }) => {
    const changed = [...linesIn(before, removed, "-"), ...linesIn(after, added, "+")];
    const shown = room > 0 ? inContext(after, added, changed.slice(0, room)) : [];
    room -= changed.length;
    // Neighbouring hunks share their context.
    const fresh = shown.filter(({ mark, number }) => mark || number > lastContext);
    lastContext = added.end + 1;
    return fresh;
  });
  return { lines, left: Math.max(0, -room) };
}

/** The diff of each file that a text names, and that has changed since it was written. */
export function changedFileLines(
  { code, changes }: Pick<DraftChecks, "code" | "changes">,
  options: EvidenceViewOptions,
): string[] {
  if (!code.known || !changes.known) return [];
  const { screen, more } = options;
  const { lines: most, characters } = limitsOf(options);
  const files = changes.value.slice(0, most / 10);
  const hidden = changes.value.length - files.length;
  const note = (text: string): string[] =>
    paragraph(screen, `… ${text}${more ? `: ${more}` : ""}`, "dim");
  return [
    ...files.flatMap((file) => {
      const verb = file.isUnknown
        ? "may have changed"
        : !file.after
        ? "was removed"
        : !file.before
        ? "was added"
        : "has changed";
      const title = `${revealed(file.path)} ${verb} on ${code.value.tip.branch}`;
      const diff = diffOf(file, code.value);
      if (!diff.known) return sentence(screen, `${title}, but ${diff.reason}.`, "red");
      const { lines, left } = diffLines(diff.value, Math.floor(most / files.length));
      return [
        ...sentence(screen, `${title}:`, "red"),
        ...passageRows(lines, screen, characters),
        ...left > 0 ? note(counted(left, "more changed line")) : [],
      ];
    }),
    ...hidden > 0 ? note(counted(hidden, "more changed file")) : [],
  ];
}

/** A whole cited file, as triage's v key shows it. */
export interface FileListing {
  path: string;
  rows: string[];
  /** The row of each citation, in the order cited. */
  citedRows: number[];
}

/**
 * Each cited file, whole, with its cited lines marked. Of a huge file it gives the part around its
 * first citation.
 */
export function citedFiles(quotes: Quote[], screen: Screen): FileListing[] {
  const byPath = Map.groupBy(mergedQuotes(quotes).filter(({ file }) => file), ({ path }) => path);
  return [...byPath].map(([path, own]) => {
    const [{ file = [], start }] = own;
    const reach = Math.ceil(10 * FULL_LIMITS.lines / Math.max(2, byPath.size));
    const lines = linesIn(file, { start: start - reach, end: start + reach }).map((
      line,
    ): CodeLine =>
      own.some(({ start, end }) => start <= line.number && line.number <= end)
        ? { ...line, mark: ">" }
        : line
    );
    const part = lines.length < file.length ? `, ${lines.length} of its ${file.length} lines` : "";
    const rows = ["", ...sentence(screen, `${revealed(path)}${part}:`, "bold")];
    const rowOfLine = new Map<number, number>();
    for (const [i, own] of codeRows(lines, screen, FULL_LIMITS.characters).entries()) {
      rowOfLine.set(lines[i].number, rows.length);
      rows.push(...own);
    }
    return { path, rows, citedRows: own.flatMap(({ start }) => rowOfLine.get(start) ?? []) };
  });
}

/**
 * What a second reader objects to, with the lines that it cites. If it has no objection, nothing is
 * shown, since a person who is told that a draft was checked stops checking it.
 */
export function objectionLines(
  { secondReading, code }: DraftChecks,
  options: EvidenceViewOptions,
): string[] {
  const { screen } = options;
  if (secondReading?.result === "failed") {
    return paragraph(screen, `Its second reading failed: ${secondReading.reason}.`, "magenta");
  }
  const objection = objectionOf(secondReading);
  return objection === undefined ? [] : [
    ...paragraph(screen, "A second reader objects:", "red"),
    ...quoted(revealedLines(objection), screen, "red"),
    ...evidenceLines(evidenceIn(objection, code), options),
  ];
}

/** A sentence on what the drafting agent did not read of a checkout, from a draft's header keys. */
export function unreadText({ elsewhere, unfetched, tree, absent }: Fields): string | undefined {
  const parts = [
    elsewhere && `the checkout, which stands on ${elsewhere}`,
    tree === "dirty" && "uncommitted changes",
    unfetched && `the newer ${unfetched}, whose files have not been fetched`,
    absent,
  ].filter(Boolean);
  return parts.length > 0 ? `Not read: ${parts.join("; ")}.` : undefined;
}
