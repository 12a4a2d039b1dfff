import { asCoordError } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { shortHash } from "../../core/hash.ts";
import { known, type Measured, orNull, unknown } from "../../core/measured.ts";
import { isWithin } from "../../core/paths.ts";
import { counted } from "../../core/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Citation, citedIn, mayCite, surroundingsOf } from "./citations.ts";
import {
  type CommitFiles,
  fileAt,
  filesOf,
  hasCommit,
  remembered,
  textAt,
} from "./commit_files.ts";
import { type Git, gitAround, gitText } from "./git.ts";
import { presentTip, type Tip } from "./tips.ts";

// The lines that a draft cites, as coord itself reads them from the draft's commit.

const MOST_CITATIONS = 100;
// Twice what `propose` takes from an agent. Held mail can be far longer.
const MOST_TEXT = 32 * 1024;
const LIST_ENTRY = /^\s*- /;
// As in "port = 1", "port: 1", "listen 1" or "ssl on".
const SETTING = /^[^:=]+[:=]|^\s*\w+\s+(?=\d|(?:on|off|yes|no|true|false)\b)/;
export const NO_SUCH_FILE = "there is no such file";
const NO_SUCH_COMMIT =
  "its commit is not in the repository, as after a rebase, so have it drafted again";

/** Some lines of a file, counted from 1. With `end` before `start`, it is the place of lines that are gone. */
export interface Passage {
  file: string[];
  start: number;
  end: number;
}

export interface Quote extends Omit<Citation, "fits"> {
  status: "found" | "missing" | "changed";
  /** Why it is missing. */
  fault?: string;
  cited?: Passage;
  /** What stands in the place of changed lines, if their file is still there. */
  now?: Passage;
  /** Their file has changed, or may have, and coord cannot read how. */
  isOutOfReach?: boolean;
}

export interface Evidence {
  quotes: Quote[];
  /** Whether the draft may cite more than is quoted. */
  isCut?: boolean;
  /** The files that it names without a line, and that the commit lacks. */
  lacking: string[];
  /** Where its branch stands now. */
  tip?: Tip;
}

/** What a draft says of where it comes from. */
export interface Provenance {
  checkout?: string;
  commit?: string;
  branch?: string;
  /** The hashes of the cited paths that the client's rules kept from it. */
  withheld?: string;
}

function linesAt(listing: CommitFiles, path: string): string[] | undefined {
  const text = textAt(listing, path);
  return text === undefined || text.includes("\0")
    ? undefined
    : text === ""
    ? []
    : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** Where some lines stand in a file. One that is undefined stands for any. */
function placesIn(file: string[], lines: (string | undefined)[]): number[] {
  return [...file.keys()].filter((at) =>
    at + lines.length <= file.length &&
    lines.every((line, i) => (line ?? file[at + i]) === file[at + i])
  );
}

/** What now stands between the neighbours that some lines had, as when two values were swapped. */
function replacementOf({ file: old, start, end }: Passage, file: string[]): Passage | undefined {
  // An empty line stands for each end of the file.
  const [before, after] = [old, file].map((lines) => ["", ...lines, ""]);
  const whole = before.slice(start - 1, end + 2);
  const frame = whole.map((line, i) => i === 0 || i === whole.length - 1 ? line : undefined);
  const [at, other] = placesIn(after, frame);
  const isReplaced = at !== undefined && other === undefined &&
    placesIn(before, frame).length === 1 && placesIn(after, whole).length === 0;
  return isReplaced ? { file, start: at + 1, end: at + 1 + end - start } : undefined;
}

const diffs = new Map<string, string>();

/** Each change between two texts, as the lines that went and those that came. */
function changesBetween(git: Git, blobs: string[]): { went: Range; came: Range }[] {
  const plain = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--text",
    "--inter-hunk-context=0",
  ];
  const diff = remembered(
    diffs,
    100,
    `${blobs}`,
    () => gitText(git, "diff", ...plain, "--ignore-cr-at-eol", "-U0", ...blobs),
  );
  // Of no lines, git gives the number of the one before.
  const range = (first: string, count: string = "1"): Range =>
    count === "0"
      ? { start: +first + 1, end: +first }
      : { start: +first, end: +first + +count - 1 };
  return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)]
    .map(([, a, b, c, d]) => ({ went: range(a, b), came: range(c, d) }));
}

type Range = Pick<Passage, "start" | "end">;

/** Whether a line gives another value to a name that one of some lines sets. */
function setsAnew(line: string, lines: string[]): boolean {
  const name = line.match(SETTING)?.[0];
  return name !== undefined && !lines.includes(line) && lines.some((old) => old.startsWith(name));
}

/** How some lines stand at the tip. A like line elsewhere in the file does not vouch for one that changed. */
function atTip(
  path: string,
  cited: Passage,
  [then, now]: CommitFiles[],
): Pick<Quote, "status" | "now" | "isOutOfReach"> {
  let file: string[] | undefined;
  try {
    file = linesAt(now, path);
  } catch {
    // A partial clone has fetched the news of a change, and not the change.
    return { status: "changed", isOutOfReach: true };
  }
  if (file === undefined) {
    return {
      status: "changed",
      isOutOfReach: now.files.has(path) || now.absent.some((folder) => isWithin(path, folder)),
    };
  }
  const replacement = replacementOf(cited, file);
  if (replacement) return { status: "changed", now: replacement };
  const versions = [then, now].map((listing) => fileAt(listing, path)!);
  const changes = changesBetween(versions[1].git, versions.map(({ blob }) => blob));
  const within = changes.filter(({ went }) => went.start <= cited.end && went.end >= cited.start);
  const lines = cited.file.slice(cited.start - 1, cited.end);
  // If the old line was copied to a new block, git can take the one in its place for an insertion.
  const usurper = changes.find(({ went, came }) =>
    went.start === cited.start && went.end < went.start &&
    !LIST_ENTRY.test(lines[0]) && setsAnew(file[came.start - 1], [lines[0]]) &&
    !setsAnew(file[came.end - 1], [lines[0]])
  )?.came.start;
  if (usurper) return { status: "changed", now: { file, start: usurper, end: usurper } };
  const arrived = within.flatMap(({ came }) => file.slice(came.start - 1, came.end));
  const isMoved = placesIn(file, lines).length >= placesIn(cited.file, lines).length &&
    !arrived.some((line) => setsAnew(line, lines));
  if (within.length === 0 || isMoved) return { status: "found" };
  const moved = (edge: keyof Range): number => {
    const { went, came } = changes.findLast(({ went }) => went.start <= cited[edge]) ?? {};
    if (went === undefined || came === undefined) return cited[edge];
    return cited[edge] <= went.end ? came[edge] : cited[edge] + came.end - went.end;
  };
  return { status: "changed", now: { file, start: moved("start"), end: moved("end") } };
}

function quoteOf(
  { fits, ...citation }: Citation,
  listings: CommitFiles[],
  withheld: string,
): Quote {
  const { path, start, end } = citation;
  const missing = (fault: string, cited?: Passage): Quote => ({
    ...citation,
    status: "missing",
    fault,
    cited,
  });
  if (fits > 1) return missing(`${fits} files have that name`);
  if (fits === 0) {
    const submodule = listings[0].absent.find((folder) => isWithin(path, folder));
    return missing(submodule ? `the submodule ${submodule} is absent` : NO_SUCH_FILE);
  }
  const file = withheld.includes(shortHash(path)) ? undefined : linesAt(listings[0], path);
  if (file === undefined) return missing("that file is kept from agents, or is no text");
  const cited = { file, start, end: Math.min(end, file.length) };
  const tooShort = `the file has ${counted(file.length, "line")}`;
  if (start < 1 || start > file.length) return missing(tooShort);
  const [then, now] = listings.map((listing) => fileAt(listing, path)?.blob);
  const standing = then === now ? { status: "found" as const } : atTip(path, cited, listings);
  return end > file.length && standing.status === "found"
    ? missing(tooShort, cited)
    : { ...citation, cited, ...standing };
}

/** A function that reads a draft's evidence. It looks each branch up once, so it serves one moment. */
export function evidenceReader(
  workspace: Workspace,
): (body: string, provenance: Provenance) => Measured<Evidence> {
  const tips = new Map<string, Tip | undefined>();
  const commits = new Map<string, boolean>();
  return (whole, { checkout, commit, branch, withheld = "" }) => {
    const body = whole.slice(0, MOST_TEXT);
    if (!mayCite(whole)) return known({ quotes: [], lacking: [] });
    try {
      const git = checkout && exists(checkout) ? gitAround(workspace, checkout) : undefined;
      if (!checkout || !git) return unknown("its repository is not on this machine");
      const key = `${git.own} ${branch}`;
      if (!tips.has(key)) tips.set(key, presentTip(git, branch));
      const tip = tips.get(key);
      if (!commit || !/^[0-9a-f]{40,64}$/.test(commit)) return unknown("it names no commit");
      const isHere = commit === tip?.commit ||
        remembered(commits, 100, `${git.own} ${commit}`, () => hasCommit(git, commit));
      if (!isHere) return unknown(NO_SUCH_COMMIT);

      const listings = [commit, tip?.commit ?? commit].map((one) => filesOf(git, one));
      const { citations, lacking } = citedIn(body, surroundingsOf(git, checkout, listings[0]));
      return known({
        quotes: citations.slice(0, MOST_CITATIONS).flatMap(({ mayBeHost, ...citation }) => {
          const quote = quoteOf(citation, listings, withheld);
          return mayBeHost && quote.status === "missing" ? [] : [quote];
        }),
        isCut: citations.length > MOST_CITATIONS || body !== whole,
        lacking,
        tip,
      });
    } catch (thrown) {
      return unknown(asCoordError(thrown).problem);
    }
  };
}

export function hasChanged(evidence: Measured<Evidence>): boolean {
  return evidence.known
    ? evidence.value.quotes.some(({ status }) => status === "changed")
    : evidence.reason === NO_SUCH_COMMIT;
}

/** A text that differs whenever what a person would be shown does. */
export function evidenceFingerprint(evidence: Measured<Evidence>): string {
  return JSON.stringify(
    orNull(evidence)?.quotes
      .map(({ status, now }) => [status, now?.file.slice(now.start - 1, now.end)]),
  ) ?? "";
}
