import { replaceFile } from "../../core/atomic.ts";
import { attemptRead, failure } from "../../core/errors.ts";
import { readTextIfPresent } from "../../core/files.ts";

export interface RecordOptions<T> {
  isValid: (value: T) => boolean;
  /** What to do about a damaged file. */
  remedy: string;
}

/**
 * Reads a JSON file in the state folder. Undefined if it does not exist. A damaged file throws, and
 * never counts as empty.
 */
export function readRecord<T>(path: string, { isValid, remedy }: RecordOptions<T>): T | undefined {
  const text = attemptRead(path, () => readTextIfPresent(path));
  if (text === undefined) return undefined;
  try {
    const value = JSON.parse(text) as T;
    if (isValid(value)) return value;
  } catch {
    // The text is not JSON, or its shape made `isValid` throw. Either way the file is damaged.
  }
  throw failure(`${path} is damaged`, remedy);
}

export function writeRecord(path: string, value: unknown): void {
  replaceFile(path, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
}

export function areStrings(...values: unknown[]): boolean {
  return values.every((value) => typeof value === "string");
}
