import { TEMPORARY_PREFIX } from "../core/atomic.ts";
import { attempt, usageError } from "../core/errors.ts";
import {
  isSameFile,
  listIfPresent,
  makeFolder,
  removeIfPresent,
  statIfPresent,
  statTarget,
} from "../core/files.ts";
import { lock } from "../core/lock.ts";
import { isWithin, parentOf, realPath } from "../core/paths.ts";
import { HOUR } from "../core/time.ts";
import { readRecord, writeRecord } from "./record.ts";
import { type StatePaths, statePaths } from "./state_paths.ts";
import { requireRoot, type Workspace } from "./workspace.ts";

const FORMAT_VERSION = 1;

interface StateMarker {
  version: number;
  root: string;
}

function isMarker(value: Partial<StateMarker>): boolean {
  return Number.isInteger(value.version) && typeof value.root === "string";
}

function foldersOf(paths: StatePaths): string[] {
  return [paths.staged, paths.intents, paths.runs, paths.locks, paths.temporary];
}

function linksIn(folder: string): string[] {
  return listIfPresent(folder).filter(({ isSymlink }) => isSymlink)
    .map(({ name }) => `${folder}/${name}`);
}

// Deno's permissions follow the spelled path, so a symlink would let the worker write to the root.
function refuseOverlap(state: string, root: string): void {
  const paths = statePaths(state);
  // A link in the place of a draft is replaced, and never written through.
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

/** Refuses a state that belongs elsewhere. It writes nothing, and says whether the state exists. */
export function checkState(state: string, root: string): boolean {
  const realRoot = realPath(root);
  attempt(`read the state ${state}`, () => refuseOverlap(state, realRoot));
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

/** A new state is made private, which must not happen to a folder that is there for other things. */
function refuseSharedFolder(state: string): void {
  if (((statIfPresent(state)?.mode ?? 0) & 0o077) === 0) return;
  const ours = Object.values(statePaths("")).map((path) => path.split("/")[1]);
  const foreign = listIfPresent(state).find(({ name }) =>
    !ours.includes(name) && !name.startsWith(".")
  );
  if (foreign === undefined) return;
  throw usageError(
    `${state} holds other things, such as ${foreign.name}`,
    "give the state a folder of its own",
  );
}

/** Checks the state, and creates what it lacks. Only commands that write call this. */
export function openState(state: string, root: string): void {
  const exists = checkState(state, root);
  const paths = statePaths(state);
  if (!exists) refuseSharedFolder(state);
  for (const folder of foldersOf(paths)) makeFolder(folder, 0o700);
  for (const path of [paths.runLock, paths.queueLock]) {
    const options = { append: true, create: true, mode: 0o600 };
    attempt(`write ${path}`, () => Deno.openSync(path, options).close());
  }
  if (exists) return;
  attempt(`protect ${state}`, () => Deno.chmodSync(state, 0o700));
  writeRecord(paths.marker, { version: FORMAT_VERSION, root: realPath(root) });
}

/** Removes the unfinished files of processes that were killed. A young one may still be in use. */
export function clearLeftovers(state: string, now: number): void {
  for (const folder of [state, ...foldersOf(statePaths(state))]) {
    for (
      const { name } of listIfPresent(folder).filter(({ name }) =>
        name.startsWith(TEMPORARY_PREFIX)
      )
    ) {
      const written = statTarget(`${folder}/${name}`)?.mtime;
      if (written && Math.abs(now - written.getTime()) > HOUR) removeIfPresent(`${folder}/${name}`);
    }
  }
}

/** The lock that the worker, release and reject share. */
export function lockQueue(state: string, patience?: number): Promise<Disposable> {
  return lock(statePaths(state).queueLock, { holder: "a sweep or a release", patience });
}

/** For work that reads both: the state belongs to the root, and the root is there. */
export function checked(workspace: Workspace): Workspace {
  checkState(workspace.state, workspace.root);
  requireRoot(workspace);
  return workspace;
}
