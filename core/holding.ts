// The locks that this process holds. While it holds any, it postpones whatever can block for long,
// such as writing output, since other commands are waiting.

const held = new Set<Disposable>();
const postponed: (() => void)[] = [];

/**
 * Callbacks through which the command line delays Ctrl-Z, reports a long wait, and names a lock's
 * holder.
 */
export const lockEvents: {
  beforeTaking?(): void;
  onLongWait?(problem: string): void;
  holderOf?(path: string): string | undefined;
} = {};

function giveUp(lock: Disposable): void {
  if (held.delete(lock)) lock[Symbol.dispose]();
  if (held.size > 0) return;
  for (const work of postponed.splice(0)) {
    try {
      work();
    } catch {
      // The postponed output could not be written, so there is nowhere to report that.
    }
  }
}

/**
 * Registers a lock as held. Disposing of the result releases it, and runs any postponed work if it
 * was the last.
 */
export function holding(lock: Disposable): Disposable {
  held.add(lock);
  return { [Symbol.dispose]: () => giveUp(lock) };
}

/** Releases every lock, for a process that is about to end. */
export function giveUpLocks(): void {
  for (const lock of held) giveUp(lock);
}

/** Runs `work` at once if no lock is held, and otherwise when the last lock is released. */
export function whenUnlocked(work: () => void): void {
  if (held.size > 0) postponed.push(work);
  else work();
}
