// Finds the files that a draft or an answer mentions, and that have changed since it was written.
// Any change counts, since a line that stays the same can still come to mean something else.
import { known, type Measured, orNull, unknown } from "../../core/measured.ts";
import { someOf } from "../../core/words.ts";
import { type Git, gitText, hasCommit } from "../../workspace/git/command.ts";
import { filesOf, followLinks, linesOf, NOT_PRINTED, submoduleAt, textOf } from "./commit_files.ts";
import { isSecretName } from "./credentials.ts";
import { type DraftedFrom, readFromCode } from "./drafted_from.ts";
import { baseNameFinder, fileEndingAt } from "./file_names.ts";

/**
 * A file that differs between the commit that a draft was written from and the tip of its branch.
 */
export interface ChangedFile {
  /** The repository that holds it, which may be a submodule's. */
  git: Git;
  /** Its path, relative to the top of the checkout. */
  path: string;
  /** The ids of its old and new blobs. One is undefined if the file was added or removed. */
  before?: string;
  after?: string;
  /**
   * True if the two versions cannot be compared, because a submodule's commit is not on this
   * machine.
   */
  isUnknown?: boolean;
}

/** Some lines, counted from 1. If there are none, `end` is just before `start`. */
export interface Range {
  start: number;
  end: number;
}

export interface Diff {
  before: string[];
  after: string[];
  hunks: { removed: Range; added: Range }[];
}

const SUBMODULE = "160000";

function changedInSubmodule({ git, path, before, after }: ChangedFile): ChangedFile[] {
  const inner = submoduleAt(git, path);
  // If the submodule's old commit is not here, the draft's author cannot have read its files. Only
  // a mention of the submodule itself counts then.
  if (!inner || !before || !hasCommit(inner, before)) return [{ git, path, isUnknown: true }];
  const changes = after && hasCommit(inner, after)
    ? changedBetween(inner, before, after)
    : [...filesOf(inner, before).files.keys()].map((path) => ({ git, path, isUnknown: true }));
  return changes.map((one) => ({ ...one, path: `${path}/${one.path}` }));
}

function changedBetween(git: Git, older: string, newer: string): ChangedFile[] {
  const options = ["-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const entries = gitText(git, "diff-tree", ...options, older, newer)
    .matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0/g);
  return [...entries].flatMap(([, oldMode, newMode, oldId, newId, path]) => {
    const [before, after] = [oldId, newId].map((id) => /^0+$/.test(id) ? undefined : id);
    const file = { git, path, before, after };
    if ([oldMode, newMode].includes(SUBMODULE)) return changedInSubmodule(file);
    return before === after ? [] : [file];
  });
}

function changesNamed(
  body: string,
  { git, commit, tip, surroundingsAt }: DraftedFrom,
): ChangedFile[] {
  if (commit === tip.commit) return [];
  const { text, find } = baseNameFinder(body);
  const around = surroundingsAt(tip.commit);
  const { listing } = around;
  const linked = new Set(
    listing.links.filter((link) => find(link).length > 0).map((link) => followLinks(listing, link)),
  );
  // A bare file name counts as a mention, unless the text has it as the end of some other file's
  // path.
  const isNamedAt = ({ path, after }: ChangedFile, end: number): boolean => {
    const { paths = [], written = "" } = fileEndingAt(text, end, around) ?? {};
    return paths.length === 0 || paths.includes(path) || (!after && path.endsWith(written));
  };
  return changedBetween(git, commit, tip.commit).filter((file) =>
    linked.has(file.path) || find(file.path).some((end) => isNamedAt(file, end))
  );
}

/** The changed files that a text mentions, with or without a line number. */
export function changesNamedIn(text: string, code: Measured<DraftedFrom>): Measured<ChangedFile[]> {
  return readFromCode(text, code, (code) => changesNamed(text, code), []);
}

/** Why a draft with these changes is outdated. Undefined if it is not. */
export function outdatedReason(changes: Measured<ChangedFile[]>): string | undefined {
  if (!changes.known) return `coord cannot tell whether its code has changed: ${changes.reason}`;
  const paths = changes.value.map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return `${someOf(paths, 3)} ${paths.length > 1 ? "have" : "has"} changed since it was written`;
}

/** A string that differs whenever the changes that a person would be shown differ. */
export function changesFingerprint(changes: Measured<ChangedFile[]>): string {
  return orNull(changes)?.map(({ path, after, isUnknown }) => `${path} ${after} ${isUnknown}`)
    .join() ?? "unknown";
}

function hunksBetween(git: Git, before: string, after: string): Diff["hunks"] {
  const plain = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--text",
    "--inter-hunk-context=0",
  ];
  // For an empty range, git gives the number of the line before it.
  const range = (first: string, count: string = "1"): Range =>
    count === "0"
      ? { start: +first + 1, end: +first }
      : { start: +first, end: +first + +count - 1 };
  const headers = gitText(git, "diff", ...plain, "-U0", before, after)
    .matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g);
  return [...headers].map(([, a, b, c, d]) => ({ removed: range(a, b), added: range(c, d) }));
}

/** How a file has changed. It is unknown for a file that coord may not print, or cannot read. */
export function diffOf(file: ChangedFile, { isWithheld }: DraftedFrom): Measured<Diff> {
  const { git, path } = file;
  const notHere = unknown("the new version is not on this machine");
  if (file.isUnknown) return notHere;
  try {
    const [before, after] = [file.before, file.after].map((blob) =>
      isWithheld(path) || isSecretName(path)
        ? undefined
        : linesOf(blob ? textOf({ git, blob }) : "")
    );
    if (!before || !after) return unknown(NOT_PRINTED);
    const hunks = file.before && file.after
      ? hunksBetween(git, file.before, file.after)
      : [{ removed: { start: 1, end: before.length }, added: { start: 1, end: after.length } }];
    return known({ before, after, hunks });
  } catch {
    // A partial clone can have a commit without its files.
    return notHere;
  }
}
