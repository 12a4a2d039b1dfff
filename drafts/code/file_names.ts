// Finding the files that a text names. A file's name can hold any character, so the commit's own
// list of files decides where a path begins.
import { basename, extname, join } from "node:path";
import { baseName } from "../../core/paths.ts";
import { type CommitFiles, followLinks } from "./commit_files.ts";

/** The repository in which a text's paths are looked up. */
export interface Surroundings {
  listing: CommitFiles;
  /** The folder that the agent started in, relative to the top of the checkout. */
  folder: string;
  /** The checkout's path. An agent may begin a path with it, or with its last part. */
  top: string;
  /** Whether a word is another repository's mailbox, as the `web` of `web:src/app.ts` is. */
  isOtherMailbox?(name: string): boolean;
}

/** A path in a text. */
export interface NamedFile {
  /** The path as the text has it. */
  written: string;
  /** The files that it can mean, from the top. It is empty if the commit has no such file. */
  paths: string[];
  /** Its position in the text, and the position just after it. */
  start: number;
  end: number;
  /** The text says that the file is in another repository. */
  isForeign?: boolean;
}

// The characters that belong to a name, and so cannot stand just before a path. Chinese and
// Japanese are excepted, since they put no space between words.
const IN_A_NAME = /(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{N}\p{M}_.@+~/-]$/u;
const CLOSING_MARKS = /[`'"’”*]+$/;
const LONGEST_PATH = 300;
// Matches a host name. With its port it looks like a file and a line, and with a URL's path like a
// file's path.
const HOST =
  /:\/\/|^(\d[\d.]*|[^/]*\.(com|org|net|io|dev|app|cloud|local|internal|lan|test|example|invalid))(\/|$)/i;
const FRAMEWORK = /\/(Node|Next|Nuxt|Nest|Vue|React|Express)\.js$/;
const USUAL_ENDING =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|php|cs|[ch](pp)?|sh|sql|ya?ml|json|toml|conf|md|html|css)$/;
// An import alias, such as "@shared/" or "~/", stands for a folder that coord does not know.
const ALIAS = /^[@~$#][\w-]*\//;

interface Index {
  /**
   * The paths that have each base name, joined by NUL, since an array for each would double the
   * memory.
   */
  byBaseName: Map<string, string>;
  /** All paths joined by newlines, since one string is quick to search. */
  lines: string;
}

const indexes = new WeakMap<CommitFiles, Index>();

function indexOf(listing: CommitFiles): Index {
  if (!indexes.has(listing)) {
    const paths = [...listing.files.keys()];
    const byBaseName = new Map<string, string>();
    for (const path of paths) {
      const name = baseName(path).normalize();
      byBaseName.set(name, byBaseName.has(name) ? `${byBaseName.get(name)}\0${path}` : path);
    }
    indexes.set(listing, { byBaseName, lines: `\n${paths.join("\n")}\n`.normalize() });
  }
  return indexes.get(listing)!;
}

/** The file that a path leads to, or else all files whose paths end in it. */
function filesAt(written: string, { listing, folder, top }: Surroundings): string[] {
  const namesakes = indexOf(listing).byBaseName.get(basename(written))?.split("\0");
  // In "see a.ts and ../../b.ts", the second ".." must not cancel the words before it.
  if (namesakes === undefined || /\s.*\/\.\.\//.test(written)) return [];
  const at = (meant: string): string[] =>
    namesakes.filter((path) => path.normalize() === meant).slice(0, 1);
  const lead = [`${top}/`, `${basename(top)}/`].find((one) => written.startsWith(one)) ?? "";
  const ending = namesakes.filter((path) => path.normalize().endsWith(`/${written}`));
  // If the agent started in a package's folder, that package's files are preferred.
  const inPackage = folder === "" ? [] : ending.filter((path) => path.startsWith(`${folder}/`));
  const byName = inPackage.length === 1 && !written.includes("/") ? inPackage : [];
  const throughLinks = (): string[] =>
    [folder, "."].flatMap((start) => at(followLinks(listing, join(start, written)) ?? ""));
  return [
    at(join(folder, written)),
    byName,
    at(join(".", written)),
    at(written.slice(lead.length)),
    inPackage,
    ending,
  ].find(({ length }) => length > 0) ?? throughLinks().slice(0, 1);
}

/** `filesAt`, for a path that may be escaped for Markdown or a URL, or begin with an alias. */
function filesMeant(written: string, around: Surroundings): string[] {
  const plain = written.replace(/\\(?=[_*[\]()])/g, "").replaceAll("%20", " ");
  const spellings = new Set([written, plain, plain.replace(/^@/, ""), plain.replace(ALIAS, "")]);
  return spellings.values().map((one) => filesAt(one, around)).find(({ length }) => length > 0) ??
    [];
}

/** Whether a word that matches no file in the commit was probably meant as a file's name. */
function looksLikeFile(word: string, listing: CommitFiles): boolean {
  if (HOST.test(word) || FRAMEWORK.test(word) || /^\/|:/.test(word)) return false;
  const ending = extname(word);
  const { lines } = indexOf(listing);
  const [first, ...rest] = word.split("/");
  const hasEnding = /^\.[a-z]/i.test(ending);
  return USUAL_ENDING.test(word) ||
    (rest.length === 0
      ? hasEnding && lines.includes(`${ending}\n`)
      : hasEnding || first === ".." || lines.includes(`\n${first}/`));
}

/** The longest path that ends at a position in a text, if one does. */
export function fileEndingAt(
  text: string,
  end: number,
  around: Surroundings,
): NamedFile | undefined {
  const offset = Math.max(0, end - LONGEST_PATH);
  const before = text.slice(offset, end);
  if (/:\/\/\S*$/.test(before)) return undefined;
  const found = (at: number, written: string, paths: string[]): NamedFile => {
    const [, prefix] = before.slice(0, at).match(/([\p{L}\p{N}_.-]+):$/u) ?? [];
    const isForeign = prefix !== undefined && around.isOtherMailbox?.(prefix);
    return { written, paths, start: offset + at, end, isForeign };
  };
  // A quote or Markdown may close between the path and its line, or be part of the file's name.
  const unquoted = before.replace(CLOSING_MARKS, "");
  for (const candidate of new Set([before, unquoted])) {
    for (let at = 0; at < candidate.length; at++) {
      if (IN_A_NAME.test(candidate.slice(Math.max(0, at - 2), at))) continue;
      const paths = filesMeant(candidate.slice(at), around);
      if (paths.length > 0) return found(at, candidate.slice(at), paths);
    }
  }
  const word = unquoted.match(/[^\s`'"‘“*,;<]*$/)![0]
    .replace(/^.*\]\(|^[([]+(?![^/]*[)\]]\/)/, "").replace(/^\.\//, "");
  return looksLikeFile(word, around.listing)
    ? found(unquoted.length - word.length, word, [])
    : undefined;
}

/** The paths in a text, in their order. A word with no dot and no slash is taken for prose. */
export function filesNamedIn(text: string, around: Surroundings): NamedFile[] {
  return [...text.matchAll(/[\p{L}\p{M}\p{N}_./-]*[\p{L}\p{M}\p{N}_]/gu)]
    .filter(([word]) => /[./]/.test(word) || /^[A-Z][a-z]+file$/.test(word))
    .flatMap(({ 0: word, index }) => fileEndingAt(text, index + word.length, around) ?? []);
}

/** The files that a text names as `folder/name.ext`, and that the commit lacks. */
export function missingFilesIn(text: string, around: Surroundings): string[] {
  const words = (text.match(/[\p{sc=Latin}\p{M}\w.@+~/:-]{3,300}/gu) ?? []).map((word) =>
    word.replace(/[.:]+$/, "")
  );
  const { lines } = indexOf(around.listing);
  return [...new Set(words)]
    .filter((word) => /^(?:\.*[^:/.@]*\/)+[^:/]+\.[a-z]\w{0,9}$/i.test(word))
    .filter((word) =>
      looksLikeFile(word, around.listing) && filesMeant(word, around).length === 0 &&
      !lines.includes(word)
    );
}

/**
 * Returns a function that finds where a text holds a file's base name, in any case. That function
 * gives the position after each occurrence. It needs no list of files, and no line number.
 */
export function baseNameFinder(body: string): { text: string; find(path: string): number[] } {
  const text = body.normalize().replace(/\\(?=[_*[\]()])/g, "").replaceAll("%20", " ");
  const lowerCase = text.toLowerCase();
  const find = (path: string): number[] => {
    const name = baseName(path).normalize();
    if (!lowerCase.includes(name.toLowerCase())) return [];
    const whole = new RegExp(`(?<![a-z\\d])${RegExp.escape(name)}(?![a-z\\d])`, "gi");
    return [...text.matchAll(whole)].map(({ index }) => index + name.length);
  };
  return { text, find };
}

/** The text with a mailbox's name before each of its paths, for a reader in another repository. */
export function withMailboxNames(body: string, mailbox: string, around: Surroundings): string {
  const text = body.normalize();
  const starts = filesNamedIn(text, around)
    .filter(({ paths, isForeign, start }) =>
      paths.length > 0 && !isForeign && !text.endsWith(`${mailbox}:`, start)
    ).map(({ start }) => start);
  return [...new Set(starts)].sort((a, b) => b - a)
    .reduce((result, at) => `${result.slice(0, at)}${mailbox}:${result.slice(at)}`, text);
}
