import { attemptRead, usageError } from "../../core/errors.ts";
import { isSameFile, listIfPresent, statTarget } from "../../core/files.ts";
import { isWithin, parentOf, realPath } from "../../core/paths.ts";
import { requireRoot, type Workspace } from "../workspace.ts";
import { readRecord } from "./record.ts";
import { type StatePaths, statePaths } from "./state_paths.ts";

export const FORMAT_VERSION = 1;

interface StateMarker {
  version: number;
  root: string;
}

function isMarker(value: Partial<StateMarker>): boolean {
  return Number.isInteger(value.version) && typeof value.root === "string";
}

export function foldersOf(paths: StatePaths): string[] {
  return [paths.staged, paths.intents, paths.runs, paths.locks, paths.temporary];
}

function linksIn(folder: string): string[] {
  return listIfPresent(folder).filter(({ isSymlink }) => isSymlink)
    .map(({ name }) => `${folder}/${name}`);
}

// Throws if the state folder overlaps the root. Deno's permissions go by a path as it is spelled,
// so a symbolic link would let the sweep's worker write to the root.
function refuseOverlap(state: string, root: string): void {
  const paths = statePaths(state);
  // A link in place of a staged draft is harmless, since it is replaced and never written through.
  const links = [state, ...foldersOf(paths)].flatMap(linksIn)
    .filter((link) => parentOf(link) !== paths.staged || statTarget(link)?.isDirectory);
  const overlap = [state, ...foldersOf(paths), ...links].find((path) => {
    const real = realPath(path);
    return isWithin(real, root) || (path !== state && isWithin(root, real));
  });
  if (overlap !== undefined) {
    throw usageError(
      `the state must lie outside the mailbox root, but ${overlap} overlaps ${root}`,
      "name another folder",
      { name: "state" },
    );
  }
}

/**
 * Throws if a state folder belongs to another root or to a later coord. Returns whether coord has
 * set the folder up, and writes nothing.
 */
export function checkState(state: string, root: string): boolean {
  const realRoot = realPath(root);
  attemptRead(`the state ${state}`, () => refuseOverlap(state, realRoot));
  const marker = readRecord<StateMarker>(statePaths(state).marker, {
    isValid: isMarker,
    remedy: "remove it, and the next sweep writes it anew",
  });
  if (marker === undefined) return false;
  if (marker.version > FORMAT_VERSION) {
    throw usageError(
      `the state ${state} has format ${marker.version}, and this coord reads up to ` +
        `${FORMAT_VERSION}`,
      "upgrade coord",
    );
  }
  if (realPath(marker.root) !== realRoot && !isSameFile(marker.root, root)) {
    throw usageError(
      `the state ${state} belongs to the root ${marker.root}, not ${realRoot}`,
      "give each root its own state",
      { name: "state" },
    );
  }
  return true;
}

/**
 * Returns the workspace, after checking that its root exists and that its state folder belongs to
 * that root.
 */
export function checked(workspace: Workspace): Workspace {
  checkState(workspace.state, workspace.root);
  requireRoot(workspace);
  return workspace;
}
