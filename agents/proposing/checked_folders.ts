// The scheduled job runs neither direnv nor mise, since their files can run code. A command that
// the person runs records what those files do, and the job relies on that record while the files
// are unchanged.

import { failure } from "../../core/errors.ts";
import { exists, namesIn, readExcerpt, statTarget } from "../../core/files.ts";
import { wholeHash } from "../../core/hash.ts";
import { foldersUpFrom, parentOf } from "../../core/paths.ts";
import { openState } from "../../workspace/state/open_state.ts";
import { areStrings, readRecord, writeRecord } from "../../workspace/state/record.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { FolderEnvironment } from "./folder_environment.ts";

/**
 * The record of what direnv and mise do in one checkout. It holds variables' names, but no values.
 */
export interface FolderCheck {
  /**
   * The hash of each file that affects the checkout's environment, or "" for one that did not
   * exist.
   */
  files: Record<string, string>;
  /** The variables that those files set or unset. */
  changed: string[];
}

// mise has many names for its files, such as .mise.local.toml and .config/mise/conf.d/work.toml.
const MISE_FOLDERS = [
  "mise",
  ".mise",
  ".config/mise",
  ".config/mise/conf.d",
  "mise/conf.d",
  ".mise/conf.d",
];
const TOOL_FILE = /^(\.envrc|\.?(mise|rtx)(\..+)?\.toml)$/;
const MOST_BYTES = 1024 * 1024;

function filesIn(folder: string, names: RegExp): string[] {
  return namesIn(folder).filter((name) => names.test(name)).map((name) => `${folder}/${name}`);
}

/** The files of direnv and mise that apply in a checkout. */
function toolFilesOf(checkout: string): string[] {
  return foldersUpFrom(checkout).flatMap((folder) => [
    ...[folder, `${folder}/.config`].flatMap((one) => filesIn(one, TOOL_FILE)),
    ...MISE_FOLDERS.flatMap((one) => filesIn(`${folder}/${one}`, /\.toml$/)),
  ]);
}

/** Those files, and the `.env` files beside them, which they often load. */
function filesToWatch(checkout: string): string[] {
  const files = toolFilesOf(checkout);
  const folders = files.length > 0 ? [checkout, ...files.map(parentOf)] : [];
  return [...files, ...folders.flatMap((folder) => filesIn(folder, /^\.env\b/))];
}

function hashOf(path: string): string {
  const isFile = exists(path) && statTarget(path)?.isFile;
  return isFile ? wholeHash(readExcerpt(path, MOST_BYTES)?.text ?? "") : "";
}

/** Builds the record for a checkout. Undefined if it has no file of direnv or mise. */
export function folderCheckOf(
  checkout: string,
  { changed, watched }: FolderEnvironment,
): FolderCheck | undefined {
  const paths = [...filesToWatch(checkout), ...watched];
  if (paths.length === 0) return undefined;
  return { files: Object.fromEntries(paths.map((path) => [path, hashOf(path)])), changed };
}

function readChecks(state: string): Record<string, FolderCheck> {
  return readRecord<Record<string, FolderCheck>>(statePaths(state).checkedFolders, {
    isValid: (checks) =>
      Object.values(checks).every(({ files, changed }) =>
        areStrings(...Object.values(files), ...changed)
      ),
    remedy: "remove it",
  }) ?? {};
}

export function saveFolderCheck(
  { state, root }: Workspace,
  checkout: string,
  check?: FolderCheck,
): void {
  if (check === undefined) return;
  openState(state, root);
  writeRecord(statePaths(state).checkedFolders, { ...readChecks(state), [checkout]: check });
}

/**
 * Throws unless the job's own environment gives the account that a shell in the checkout would
 * have.
 */
export function requireCheckedFolder(
  state: string,
  checkout: string,
  choosesAccount: (variable: string) => boolean,
): void {
  const present = filesToWatch(checkout);
  if (present.length === 0) return;
  const { files = {}, changed = [] } = readChecks(state)[checkout] ?? {};
  const unchecked = [...present, ...Object.keys(files)].find((path) =>
    files[path] !== hashOf(path)
  );
  if (unchecked) {
    throw failure(
      `${unchecked} may choose another account, and no run of yours has checked it as it is now`,
      `draft for that repository once with "coord propose"`,
    );
  }
  const variable = changed.find(choosesAccount);
  if (variable === undefined) return;
  throw failure(
    `direnv or mise sets ${variable} in ${checkout}, and the schedule runs neither`,
    `draft for that repository with "coord propose"`,
  );
}
