// Detects whether other machines write to a root.

import { exists } from "../../core/files.ts";
import { parentOf, realPath } from "../../core/paths.ts";

export const MACHINES = "_machines";
export const MACHINE_LOG = "log.jsonl";

/** The folder at or above a path that Syncthing synchronises, if there is one. */
export function syncedFolderAround(path: string): string | undefined {
  for (let folder = realPath(path); folder !== "/"; folder = parentOf(folder)) {
    if (exists(`${folder}/.stfolder`)) return folder;
  }
  return undefined;
}

export function isSharedRoot(root: string): boolean {
  return exists(`${root}/${MACHINES}`) || syncedFolderAround(root) !== undefined;
}
