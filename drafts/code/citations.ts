// Finding the lines that a text cites, in the many ways that models write them.
import {
  fileEndingAt,
  filesNamedIn,
  missingFilesIn,
  type NamedFile,
  type Surroundings,
} from "./file_names.ts";

export interface Citation extends Pick<NamedFile, "written" | "paths"> {
  start: number;
  end: number;
  /**
   * Whether this may be no citation at all, like `db:5432`. It is then dropped if its lines do not
   * exist.
   */
  isDoubtful?: boolean;
}

// "3", "3-5", "L3-L5", and with columns "3:14-5:2" or "L3C14-L5C2".
const RANGE = String.raw`L?(\d{1,9})(?:[:C]\d+)?(?:(?:[-‐‑–—−]|\.\.)L?(\d{1,9})(?:[:C]\d+)?)?`;
// After a space, a number is a line only if no word follows it, as one does in "a.ts:3, 50
// retries".
const CLAUSE_END = String.raw`(?=[,;)\]${"`"}]| ?\||\.(?!\d)| and \d|$)`;
const MORE = String
  .raw`(?:,|[,;] :)${RANGE}|(?:,? and|,) (?:lines? ${RANGE}|${RANGE}${CLAUSE_END})`;
// What stands between a path and its lines: ":3", "#L3", " (L3)", " L3." or " at line 3".
const USUAL_LEAD = String.raw`:|(?:[#†]| \()(?=L)| (?=L[\dL–-]+${CLAUSE_END})`;
const SPELLED_LEAD = String.raw`(?:,? |^)(?:at |on |\()?[Ll]ines? ~?`;
// These can also lead to a number that is no line: "a.ts: 3", "a.ts(3)", "a.ts [3]", "a.ts | 3".
const LOOSE_LEAD = String.raw`(?:: | ?[(\[]| ?\| ?)(?=${RANGE}${CLAUSE_END})`;
// The pattern only looks ahead, so that one match can begin inside another, as after a file named
// "a:1".
const LINES = new RegExp(
  String
    .raw`(?=(?<lines>(?:${USUAL_LEAD}|${SPELLED_LEAD}|(?<loose>${LOOSE_LEAD}))${RANGE}(?:${MORE})*(?!\d)))`,
  "gm",
);
const SPELLED_RANGE = /(?<=\blines? \d+) (?:to|through|[-–—]) (?=\d)/gi;
const LINES_FIRST =
  /\blines? (\d+(?:(?:[-–]|, |,? and )\d+)*) (of|in) \**(?:`([^`\n]+)`|([^\s`*]*[^\s`*.,;:)]))/gi;
// A code block that is headed "3:5:a.ts".
const FENCE = /^```(\d+):(\d+):(\S+)$/gm;
// A Markdown link to a file: its label, its target, and any lines after the target.
const LINK =
  /\[([^[\]\n]{1,200})\]\((?:<([^>:#\n]{1,300})|([^\s:#]{1,300}?))([:#][\dLC:,-]+)?>?\)(?!\/)/g;
const FILE_URL = /\b(?:file:\/\/(?:localhost)?|(?:vscode|cursor):\/\/file\/?(?=\/))/g;
const WINDOWS_SLASH = /(?<=[\w.)\]])\\(?=[A-Za-z\d.][^\s:]{0,300}(?::|#L)\d)/g;
const ITALICS = /(?<![\w/])_(\S+:\d+(?:-\d+)?)_(?!\w)/g;

/**
 * Rewrites a Markdown link as plain text, if its label holds the file's name or its lines. Other
 * links are parsed as they are.
 */
function withoutLink(link: string, label: string, path: string, lines?: string): string {
  const [, name, rest] = label.replaceAll("`", "").match(/^([^\s:#,]*)(.*)/s)!;
  const target = lines ? ` ${path}${lines}` : "";
  if (`/${path}`.endsWith(`/${name}`)) return ` ${path}${rest}${target}`;
  return /^(lines? |L)\d/i.test(label) ? ` ${path} (${label})${target}` : link;
}

/** Rewrites the rarer forms of a citation, so that its lines follow its path. */
function normalised(text: string): string {
  return text.normalize().replace(FILE_URL, "").replace(WINDOWS_SLASH, "/").replaceAll("【F:", " ")
    .replace(SPELLED_RANGE, "-").replace(ITALICS, "$1").replace(FENCE, "$3:$1-$2")
    .replace(
      LINK,
      (link, label, spaced, path = spaced, lines) => withoutLink(link, label, path, lines),
    )
    .replace(LINES_FIRST, (_, spelled, word, quoted, path = quoted) => {
      const lines = spelled.replace(/,? and |, /g, ",");
      // In "a.ts at line 3 in main()", the word after "in" is no file, and the lines belong to the
      // file before.
      const mayBeNoFile = word === "in" && !/\/|\.\w+$/.test(path);
      return `${mayBeNoFile ? `line ${lines} ` : ""}${path}:${lines}`;
    });
}

/** Whether a text seems to cite lines or to name a path. It needs no repository to tell. */
export function mayCite(text: string): boolean {
  return /\/[^\s/]+\.[a-z]/i.test(text) ||
    normalised(text).matchAll(LINES).some(({ groups }) => !groups!.loose);
}

/** Some line numbers in a text, with the path just before them if there is one. */
interface Reference {
  index: number;
  lines: string;
  file?: NamedFile;
  isDoubtful: boolean;
}

function referencesIn(text: string, around: Surroundings): Reference[] {
  let references: Reference[] = [];
  let limit = text.length;
  // Matches are taken from the end, since a file's name may hold what looks like a line number.
  for (const { groups, index } of [...text.matchAll(LINES)].reverse()) {
    if (index >= limit) continue;
    const { lines, loose } = groups!;
    const file = fileEndingAt(text, index, around);
    if (file) {
      const isDoubtful = loose !== undefined || /^[a-z\d-]+$/.test(file.written);
      const later = references.filter((one) => one.file || one.index >= index + lines.length);
      references = [{ index, lines, file, isDoubtful }, ...later];
      limit = file.start;
    } else if (
      /^\W*(at |on )?([Ll]ine|L\d)/.test(lines) ||
      /(^|\s)`$/.test(text.slice(Math.max(0, index - 2), index))
    ) {
      references.unshift({ index, lines, isDoubtful: true });
    }
  }
  return references;
}

/**
 * A text's citations in their order, each once, and the missing files that it names with no line.
 */
export function citedIn(
  body: string,
  around: Surroundings,
): { citations: Citation[]; missingFiles: string[] } {
  const text = normalised(body);
  const references = referencesIn(text, around);
  const cited = references.flatMap(({ file }) => file ?? []);
  const named = [...filesNamedIn(text, around), ...cited].sort((a, b) => a.end - b.end);
  // A short path that fits several files means the one that the text also cites in full.
  const certain = new Set(cited.flatMap(({ paths }) => paths.length === 1 ? paths : []));
  const citations = references.flatMap(({ index, lines, file: own, isDoubtful }): Citation[] => {
    // Lines with no path, as in "(line 841)", belong to the file that was named last.
    const file = own ?? named.findLast(({ end }) => end <= index);
    if (file === undefined || file.isForeign) return [];
    const narrowed = file.paths.filter((path) => certain.has(path));
    const paths = narrowed.length === 1 ? narrowed : file.paths;
    return [...lines.matchAll(new RegExp(RANGE, "g"))].map(([, first, last = first]) => (
      { written: file.written, paths, start: +first, end: Math.max(+first, +last), isDoubtful }
    ));
  });
  const byPlace = Map.groupBy(
    citations,
    ({ written, paths, start, end }) => `${paths.join() || written} ${start} ${end}`,
  );
  const prose = cited.reduceRight(
    (rest, { start, end }) => `${rest.slice(0, start)} ${rest.slice(end)}`,
    text,
  );
  return {
    citations: [...byPlace.values()].map((same) => same.find((one) => !one.isDoubtful) ?? same[0]),
    missingFiles: missingFilesIn(prose, around),
  };
}
