import { longDuration } from "./duration.ts";
import { attempt, CoordError } from "./errors.ts";
import { holding, lockEvents } from "./holding.ts";
import { SECOND, sleep } from "./time.ts";

export interface LockOptions {
  /** Who else takes this lock, as words for the error message. */
  holder: string;
  patience?: number;
  /** Aborts the wait. */
  signal?: AbortSignal;
  /** Whether the lock is held for a long run. Output is then not postponed until it is released. */
  isLasting?: boolean;
}

const LONG_WAIT = 2 * SECOND;

/**
 * Takes an OS lock on an existing file or folder. The system releases it when the process dies, so
 * it is never stale. A lock file must never be removed, since a new file of that name would be a
 * separate lock.
 */
export async function lock(
  path: string,
  { holder, patience = 30 * SECOND, signal, isLasting }: LockOptions,
): Promise<Disposable> {
  const file = attempt(`lock ${path}`, () => Deno.openSync(path));
  if (!isLasting) lockEvents.beforeTaking?.();
  const started = performance.now();
  let hasTold = false;
  // This polls, since a blocking lock() cannot time out.
  while (!attempt(`lock ${path}`, () => file.tryLockSync(true))) {
    const waited = performance.now() - started;
    if (waited >= patience) {
      file.close();
      const process = lockEvents.holderOf?.(path);
      throw new CoordError({
        kind: "busy",
        problem: `${holder} held ${path} for ${longDuration(patience)}${
          process ? `: ${process}` : ""
        }`,
        remedy: "try again when it has finished",
      });
    }
    if (waited >= LONG_WAIT && !hasTold) {
      hasTold = true;
      lockEvents.onLongWait?.(
        `waiting for ${lockEvents.holderOf?.(path) ?? holder}, which has the lock on ${path}`,
      );
    }
    await sleep(20);
    if (signal?.aborted) file.close();
    signal?.throwIfAborted();
  }
  return isLasting ? file : holding(file);
}

/**
 * Takes a lock with a blocking wait. It is for locks that are only ever held for a few system
 * calls.
 */
export function lockBriefly(path: string): Disposable {
  return attempt(`lock ${path}`, () => {
    using held = new DisposableStack();
    held.use(Deno.openSync(path)).lockSync(true);
    return held.move();
  });
}
