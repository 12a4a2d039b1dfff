// Which of a commit's files go into a snapshot, and why the others do not. The plan needs this
// before any snapshot is made.
import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { decodeText } from "../../core/decode.ts";
import { attempt } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { counted } from "../../core/words.ts";
import { type CommitFiles, followLinks, LARGEST_FILE } from "../../drafts/code/commit_files.ts";
import { isSecretName } from "../../drafts/code/credentials.ts";
import { missingObjects } from "../../workspace/git/command.ts";
import { blobSizes, readBlobs } from "./blobs.ts";

/** Why a file is left out, in words that follow a number or head a list. */
export type Omission =
  | "with credentials"
  | "forbidden by the client's rules"
  | "over 10 MiB"
  | "kept in Git LFS"
  | "not on this machine"
  | "with a name that the volume cannot hold"
  | "linked to something outside the copy";

/** A commit's files, and which of them a snapshot leaves out. */
export interface Contents {
  listing: CommitFiles;
  /** The files and submodules that are left out, by their paths from the top. */
  omitted: Map<string, Omission>;
  /** For each link that stays, the path from the top that it finally leads to. */
  targets: Map<string, string>;
}

const LONGEST_NAME = 255;
const LFS_POINTER = /^version https:\/\/\S+\/spec\/v1\r?\n(.*\r?\n)*oid sha256:/;
// By the specification of Git LFS.
const LARGEST_POINTER = 1024;

function temporaryVolumeIgnoresCase(): boolean {
  const path = attempt("create a temporary file", () => Deno.makeTempFileSync({ suffix: "a" }));
  const ignoresCase = exists(path.replace(/a$/, "A"));
  Deno.removeSync(path);
  return ignoresCase;
}

/** The folders that hold some files, however deeply. The top is ".". */
export function foldersHolding(paths: Iterable<string>): Set<string> {
  const folders = new Set(["."]);
  for (const path of paths) {
    for (let up = dirname(path); !folders.has(up); up = dirname(up)) folders.add(up);
  }
  return folders;
}

/**
 * Of two files that the volume takes for one, both are unfit: either name would open the same text.
 */
function unfitNames(paths: string[]): string[] {
  const folded = (path: string): string => path.normalize("NFD").toLowerCase();
  const folders = foldersHolding(paths.map(folded));
  const clashing = [...Map.groupBy(paths, folded)]
    .flatMap(([name, group]) => group.length > 1 || folders.has(name) ? group : []);
  // A name with U+FFFD was not valid UTF-8 in git.
  const isInvalid = (name: string): boolean =>
    name.includes("\ufffd") || Buffer.byteLength(name) > LONGEST_NAME;
  return [
    ...paths.filter((path) => path.split("/").some(isInvalid)),
    ...clashing.length > 0 && temporaryVolumeIgnoresCase() ? clashing : [],
  ];
}

export async function contentsOf(
  listing: CommitFiles,
  forbids: (path: string) => boolean,
): Promise<Contents> {
  const omitted = new Map<string, Omission>();
  const omit = (paths: string[], why: Omission): void =>
    paths.forEach((path) => omitted.has(path) || omitted.set(path, why));
  const paths = [...listing.files.keys()];
  const blobOf = (path: string): string => listing.files.get(path)!.blob;
  omit(listing.absent, "not on this machine");
  omit(paths.filter(isSecretName), "with credentials");
  omit(paths.filter(forbids), "forbidden by the client's rules");
  omit(unfitNames(paths), "with a name that the volume cannot hold");

  const linkTexts = new Map<string, string>();
  for (const [git, commit] of listing.commits) {
    const missing = missingObjects(git, commit);
    const own = paths.filter((path) => listing.files.get(path)!.git === git);
    omit(own.filter((path) => missing.has(blobOf(path))), "not on this machine");
    const present = own.filter((path) => !omitted.has(path));
    const sizes = await blobSizes(git, present.map(blobOf));
    omit(present.filter((_, i) => sizes[i] > LARGEST_FILE), "over 10 MiB");
    const small = present.filter((_, i) => sizes[i] < LARGEST_POINTER);
    await readBlobs(git, small.map(blobOf), (content, i) => {
      const text = decodeText(content);
      if (listing.files.get(small[i])!.kind === "link") linkTexts.set(blobOf(small[i]), text);
      else if (LFS_POINTER.test(text)) omit([small[i]], "kept in Git LFS");
    });
  }

  const kept = new Set(paths.filter((path) => !omitted.has(path)));
  const folders = foldersHolding(kept);
  const targets = new Map<string, string>();
  for (const link of listing.links.filter((link) => kept.has(link))) {
    const target = followLinks(listing, link, ({ blob }) => linkTexts.get(blob)) ?? "";
    if (kept.has(target) || folders.has(target)) targets.set(link, target);
    else omit([link], "linked to something outside the copy");
  }
  return { listing, omitted, targets };
}

/** `3 files (1 over 10 MiB, 2 with credentials)`; undefined if nothing is left out. */
export function omissionCounts(omitted: Contents["omitted"]): string | undefined {
  const parts = [...Map.groupBy(omitted.values(), (why) => why)]
    .map(([why, { length }]) => `${length} ${why}`);
  return omitted.size > 0 ? `${counted(omitted.size, "file")} (${parts.join(", ")})` : undefined;
}
