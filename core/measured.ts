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

/** False for an unknown, so that a missing measurement can never select anything. */
export function atLeast(measured: Measured<number>, limit: number): boolean {
  return measured.known && measured.value >= limit;
}

/** Sorts the largest first, and unknowns last. */
export function largestFirst(a: Measured<number>, b: Measured<number>): number {
  return a.known && b.known ? b.value - a.value : Number(b.known) - Number(a.known);
}

/** The form that JSON output uses: null for an unknown. */
export function orNull<T>(measured: Measured<T>): T | null {
  return measured.known ? measured.value : null;
}

/** The value of something that a person typed, or an error that says where it is wrong. */
export function required<T>(measured: Measured<T>, where: string): T {
  if (measured.known) return measured.value;
  throw usageError(`${where}: ${measured.reason}`, measured.remedy ?? "correct it");
}
