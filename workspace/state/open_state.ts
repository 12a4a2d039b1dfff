// Prepares the state folder for writing: creates its subfolders and locks, and removes what a crash
// left.
import { TEMPORARY_PREFIX } from "../../core/atomic.ts";
import { attempt, usageError } from "../../core/errors.ts";
import {
  listIfPresent,
  makeFolder,
  removeIfPresent,
  statIfPresent,
  statTarget,
} from "../../core/files.ts";
import { lock } from "../../core/lock.ts";
import { realPath } from "../../core/paths.ts";
import { HOUR } from "../../core/time.ts";
import { checkState, foldersOf, FORMAT_VERSION } from "./check_state.ts";
import { writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/**
 * Throws if a folder that others can access holds files that are not coord's. A new state folder is
 * made private, which must not happen to a shared one.
 */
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

/** Checks the state folder, and creates whatever it lacks. Only commands that write call this. */
export function openState(state: string, root: string): void {
  const exists = checkState(state, root);
  const paths = statePaths(state);
  if (!exists) refuseSharedFolder(state);
  for (const folder of foldersOf(paths)) makeFolder(folder, 0o700);
  for (const path of [paths.runLock, paths.queueLock, paths.notifiedLock, paths.pushedLock]) {
    const options = { append: true, create: true, mode: 0o600 };
    attempt(`write ${path}`, () => Deno.openSync(path, options).close());
  }
  if (exists) return;
  attempt(`protect ${state}`, () => Deno.chmodSync(state, 0o700));
  writeRecord(paths.marker, { version: FORMAT_VERSION, root: realPath(root) });
}

/**
 * Removes the temporary files of processes that were killed. A file under an hour old is kept,
 * since it may be in use.
 */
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

/**
 * Takes the lock that guards the drafts and the snoozes.
 */
export function lockQueue(state: string, patience?: number): Promise<Disposable> {
  return lock(statePaths(state).queueLock, { holder: "a sweep or a release", patience });
}
