// The lines that a text cites. coord reads them from the text's commit, so a model cannot misquote
// them.
import type { Measured } from "../../core/measured.ts";
import { isWithin } from "../../core/paths.ts";
import { counted } from "../../core/words.ts";
import type { Range } from "./changes.ts";
import { type Citation, citedIn } from "./citations.ts";
import { linesOf, NOT_PRINTED, remembered, textAt } from "./commit_files.ts";
import { type DraftedFrom, readFromCode } from "./drafted_from.ts";

const MOST_CITATIONS = 100;
// The most text to search for citations. It is twice what `propose` accepts from an agent; held
// mail can be far longer.
const MOST_TEXT = 32 * 1024;
/** How many files are quoted for a short name that fits several. */
const MOST_NAMESAKES = 5;

export const NO_SUCH_FILE = "there is no such file";

/** One citation, looked up in one file. */
export interface Quote extends Range {
  /**
   * The file's path from the top of the checkout, or the path as it was written if there is no such
   * file.
   */
  path: string;
  /** The lines of the whole file. Absent if none of the cited lines can be shown. */
  file?: string[];
  /** The last line to print, where that is not `end`. */
  lastShown?: number;
  /** What is wrong with the citation, such as lines past the file's end. */
  fault?: string;
  /** Present if the text gave a short name that fits several files, and this is one of them. */
  ambiguity?: { written: string; fits: number };
}

/** The lines that a text cites, as read from its commit. */
export interface Evidence {
  quotes: Quote[];
  /** The text is so long, or cites so much, that only its first citations were looked up. */
  isCut?: boolean;
  /** The files that the text names without a line, and that the commit lacks. */
  missingFiles: string[];
}

function quoteOf(path: string, { start, end }: Range, file: string[] | undefined): Quote {
  if (file === undefined) return { path, start, end, fault: NOT_PRINTED };
  const fault = `the file has ${counted(file.length, "line")}`;
  if (start < 1 || start > file.length) return { path, start, end, fault };
  return { path, start, end, file, fault: end > file.length ? fault : undefined };
}

function readEvidence(
  whole: string,
  { commit, isWithheld, surroundingsAt }: DraftedFrom,
): Evidence {
  const text = whole.slice(0, MOST_TEXT);
  const around = surroundingsAt(commit);
  const { listing } = around;
  const files = new Map<string, string[] | undefined>();
  const linesAt = (path: string): string[] | undefined =>
    remembered(
      files,
      Infinity,
      path,
      () => isWithheld(path) ? undefined : linesOf(textAt(listing, path)),
    );
  const quotesOf = (citation: Citation): Quote[] => {
    const { written, paths, start, end } = citation;
    if (paths.length === 0) {
      const submodule = listing.absent.find((folder) => isWithin(written, folder));
      const fault = submodule ? `the submodule ${submodule} is absent` : NO_SUCH_FILE;
      return [{ path: written, start, end, fault }];
    }
    const ambiguity = paths.length > 1 ? { written, fits: paths.length } : undefined;
    const quotes = paths.slice(0, MOST_NAMESAKES)
      .map((path) => ({ ...quoteOf(path, citation, linesAt(path)), ambiguity }));
    // If several files have this name, those that are long enough to have the cited lines are the
    // likely ones.
    return quotes.some(({ file }) => file) ? quotes.filter(({ file }) => file) : quotes;
  };
  const { citations, missingFiles } = citedIn(text, around);
  return {
    quotes: citations.slice(0, MOST_CITATIONS).flatMap((citation) =>
      quotesOf(citation).filter(({ fault }) => !(fault && citation.isDoubtful))
    ),
    isCut: citations.length > MOST_CITATIONS || text !== whole,
    missingFiles,
  };
}

export function evidenceIn(text: string, code: Measured<DraftedFrom>): Measured<Evidence> {
  return readFromCode(text, code, (code) => readEvidence(text, code), {
    quotes: [],
    missingFiles: [],
  });
}

/**
 * The quotes in their order, with those that overlap in one file joined, so that no line is printed
 * twice.
 */
export function mergedQuotes(quotes: Quote[]): Quote[] {
  return quotes.reduce<Quote[]>((merged, quote) => {
    const touches = (one: Quote): boolean =>
      one.path === quote.path && !!one.file && !!quote.file && one.start <= quote.end + 1 &&
      quote.start <= one.end + 1;
    const group = [...merged.filter(touches), quote];
    const joined = {
      ...group[0],
      start: Math.min(...group.map(({ start }) => start)),
      end: Math.max(...group.map(({ end }) => end)),
      fault: group.find(({ fault }) => fault)?.fault,
    };
    return [...merged, quote].flatMap((one) =>
      one === group[0] ? [joined] : group.includes(one) ? [] : [one]
    );
  }, []);
}

/** The first so many cited lines, and how many are left out. */
export function firstCitedLines(quotes: Quote[], most: number): { shown: Quote[]; left: number } {
  let room = most;
  const shown = mergedQuotes(quotes).flatMap((quote) => {
    const { file, start } = quote;
    if (file === undefined) return [quote];
    const end = Math.min(quote.end, file.length);
    const lastShown = Math.min(end, start + room - 1);
    room -= end - start + 1;
    return lastShown < start ? [] : [{ ...quote, lastShown }];
  });
  return { shown, left: Math.max(0, -room) };
}
