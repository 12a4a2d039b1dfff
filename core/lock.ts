import { longDuration } from "./duration.ts";
import { attempt, CoordError } from "./errors.ts";
import { SECOND, sleep } from "./time.ts";

export interface LockOptions {
  /** Who else takes this lock, for the error. */
  holder: string;
  patience?: number;
  /** Gives up the wait. */
  signal?: AbortSignal;
}

/**
 * Takes an OS lock on a file or folder that exists. The system frees it when the process dies, so
 * none is ever stale. Lock files are never removed: a new file would be a second lock.
 */
export async function lock(
  path: string,
  { holder, patience = 30 * SECOND, signal }: LockOptions,
): Promise<Disposable> {
  const file = attempt(`lock ${path}`, () => Deno.openSync(path));
  const deadline = performance.now() + patience;
  // A waiting lock() cannot be timed out, so poll.
  while (!attempt(`lock ${path}`, () => file.tryLockSync(true))) {
    if (performance.now() >= deadline) {
      file.close();
      throw new CoordError({
        kind: "busy",
        problem: `${holder} held ${path} for ${longDuration(patience)}`,
        remedy: "try again when it has finished",
      });
    }
    await sleep(20);
    if (signal?.aborted) file.close();
    signal?.throwIfAborted();
  }
  return file;
}

/** Waits for a lock that is only ever held for a few system calls. */
export function lockBriefly(path: string): Disposable {
  const file = attempt(`lock ${path}`, () => Deno.openSync(path));
  file.lockSync(true);
  return file;
}
