import { dirname, join } from "node:path";
import { decodeText } from "../../core/decode.ts";
import { exists } from "../../core/files.ts";
import { gitDirAt } from "../../mailbox/git.ts";
import { type Git, gitAround, gitBytes, gitText, hasCommit } from "../../workspace/git/command.ts";
import { isSecretName, maskPrivateKeys } from "./credentials.ts";

// Lists and reads the files of one commit, for a snapshot or for the evidence on a screen.

export const LARGEST_FILE = 10 * 1024 * 1024;
/** Why coord does not print a file. */
export const NOT_PRINTED = "that file is kept from agents, or is no text";

export interface CommitFile {
  /** The repository that holds it, which may be a submodule's. */
  git: Git;
  blob: string;
  kind: "file" | "program" | "link";
}

export interface CommitFiles {
  /** The commit's files, by their paths from the top of the checkout. */
  files: Map<string, CommitFile>;
  /** The paths of those files that are symbolic links. */
  links: string[];
  /** The commit of the repository, and of each submodule that is here. */
  commits: Map<Git, string>;
  /** The submodules whose recorded commit is not on this machine. */
  absent: string[];
}

const KINDS: Record<string, CommitFile["kind"]> = { "100755": "program", "120000": "link" };
// Paths with an empty part, ".", ".." or ".git". git refuses to check those out, but a commit can
// be made by hand.
const LEADS_OUT = /(^|\/)(\.\.?|\.git|)(\/|$)/i;

/** The checked-out submodule, or else the copy that git keeps of it. */
export function submoduleAt(git: Git, path: string): Git | undefined {
  const folder = [
    `${git.top}/${path}`,
    `${git.own}/modules/${path}`,
    `${git.gitDir}/modules/${path}`,
  ]
    .find((one) => exists(one) && gitDirAt(one));
  return folder ? { ...gitAround({}, folder)!, env: git.env } : undefined;
}

function addFiles(into: CommitFiles, git: Git, commit: string, prefix: string): void {
  for (const entry of gitText(git, "ls-tree", "-r", "-z", "--full-tree", commit).split("\0")) {
    const tab = entry.indexOf("\t");
    const [mode, type, object] = entry.slice(0, tab).split(" ");
    const path = entry.slice(tab + 1);
    if (LEADS_OUT.test(path)) continue;
    if (type === "blob") {
      into.files.set(prefix + path, { git, blob: object, kind: KINDS[mode] ?? "file" });
      if (KINDS[mode] === "link") into.links.push(prefix + path);
      continue;
    }
    const inner = submoduleAt(git, path);
    if (inner && hasCommit(inner, object)) {
      addFiles(into, inner, object, `${prefix}${path}/`);
    } else into.absent.push(prefix + path);
  }
  into.commits.set(git, commit);
}

/** A small cache of the most recent results. That is safe, since a commit never changes. */
export function remembered<T>(
  results: Map<string, T>,
  most: number,
  key: string,
  read: () => T,
): T {
  if (!results.has(key) && results.size >= most) results.delete(results.keys().next().value!);
  return results.getOrInsertComputed(key, read);
}

const listings = new Map<string, CommitFiles>();
const texts = new Map<string, string | undefined>();

export function filesOf(git: Git, commit: string): CommitFiles {
  // The list of a large repository takes tens of megabytes, so few are kept.
  return remembered(listings, 2, `${git.own} ${commit}`, () => {
    const listing: CommitFiles = { files: new Map(), links: [], commits: new Map(), absent: [] };
    addFiles(listing, git, commit, "");
    return listing;
  });
}

/**
 * A file's text with its private keys masked. Undefined if the file is too large. It throws if a
 * partial clone lacks the file.
 */
export function textOf({ git, blob }: Pick<CommitFile, "git" | "blob">): string | undefined {
  return remembered(texts, 20, blob, () => {
    if (Number(gitText(git, "cat-file", "-s", blob)) > LARGEST_FILE) return undefined;
    return maskPrivateKeys(decodeText(gitBytes(git, "cat-file", "blob", blob)));
  });
}

/**
 * Resolves the symbolic links in a path within a commit. Undefined if one leads outside the commit,
 * or they form a cycle.
 */
export function followLinks(
  listing: CommitFiles,
  path: string,
  targetOf: (link: CommitFile) => string | undefined = textOf,
  linksLeft: number = 8,
): string | undefined {
  const parts = path.split("/");
  const link = parts.map((_, i) => parts.slice(0, i + 1).join("/"))
    .find((one) => listing.files.get(one)?.kind === "link");
  if (link === undefined) return path;
  const target = targetOf(listing.files.get(link)!) ?? "/";
  if (target.startsWith("/") || linksLeft === 0) return undefined;
  const next = join(dirname(link), target, path.slice(link.length)).replace(/\/$/, "");
  return followLinks(listing, next, targetOf, linksLeft - 1);
}

/**
 * The text of the file at a path. Undefined if the file is absent, holds credentials, or is too
 * large.
 */
export function textAt(listing: CommitFiles, path: string): string | undefined {
  const target = followLinks(listing, path) ?? "";
  const file = listing.files.get(target);
  return file && !isSecretName(path) && !isSecretName(target) ? textOf(file) : undefined;
}

/** A text's lines; undefined if it is absent or binary. */
export function linesOf(text: string | undefined): string[] | undefined {
  if (text === undefined || text.includes("\0")) return undefined;
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}
