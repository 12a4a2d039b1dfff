import { usageError } from "./errors.ts";

/** A value that was measured, or the reason why it could not be. */
export type Measured<T> =
  | { known: true; value: T }
  | { known: false; reason: string; remedy?: string };

export function known<T>(value: T): Measured<T> {
  return { known: true, value };
}

export function unknown(reason: string, remedy?: string): Measured<never> {
  return remedy === undefined ? { known: false, reason } : { known: false, reason, remedy };
}

/**
 * Whether a value is at least `limit`. An unknown value is not, so that a missing measurement never
 * triggers anything.
 */
export function atLeast(measured: Measured<number>, limit: number): boolean {
  return measured.known && measured.value >= limit;
}

/** A comparator that sorts the largest value first, and unknown values last. */
export function largestFirst(a: Measured<number>, b: Measured<number>): number {
  return a.known && b.known ? b.value - a.value : Number(b.known) - Number(a.known);
}

/** The value, or null if it is unknown. */
export function orNull<T>(measured: Measured<T>): T | null {
  return measured.known ? measured.value : null;
}

/**
 * The value. If it is unknown, this throws a usage error that starts with `where`, such as a flag's
 * name.
 */
export function required<T>(measured: Measured<T>, where: string): T {
  if (measured.known) return measured.value;
  throw usageError(`${where}: ${measured.reason}`, measured.remedy ?? "correct it");
}
