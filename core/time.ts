export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;

/**
 * The coarsest resolution of modification times on any file system. Within it, a folder can change
 * without its time changing.
 */
export const SETTLED_AFTER = 2 * SECOND;

/** A time as `2026-12-01T09:00:00Z`. */
export function isoTime(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

/** A time as `2026-12-01 10:00 +01:00`, in the local zone. */
export function localTime(ms: number): string {
  const offsetMs = -new Date(ms).getTimezoneOffset() * 60_000;
  const clock = isoTime(ms + offsetMs).slice(0, 16).replace("T", " ");
  if (offsetMs === 0) return `${clock} UTC`;
  return `${clock} ${offsetMs < 0 ? "-" : "+"}${isoTime(Math.abs(offsetMs)).slice(11, 16)}`;
}

export function isTime(value: unknown): value is string {
  return typeof value === "string" && !Number.isNaN(Date.parse(value));
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Yields to the event loop between two changes of a batch, so that Ctrl-C can take effect there.
 */
export function letSignalsIn(): Promise<void> {
  return sleep(0);
}

/** A promise's result, or undefined if it takes more than `ms`. No timer is left running. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), ms);
  return await Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i;

/**
 * Parses an ISO date. Without a time it means midnight, and without an offset the local zone.
 * Returns undefined for other text, and NaN for a date that does not exist.
 */
export function parseDate(text: string): number | undefined {
  const [, day, time = "00:00", offset = ""] = text.match(DATE) ?? [];
  if (day === undefined) return undefined;
  const moment = Date.parse(`${day}T${time}${offset.toUpperCase()}`);
  // Date.parse turns 30 February into March.
  return !Number.isNaN(moment) && isoTime(Date.parse(day)).startsWith(day) ? moment : NaN;
}

/** A time as `Fri 2026-12-04 10:00 +01:00`. The weekday helps a person to notice a misread date. */
export function dayAndTime(ms: number): string {
  return `${new Date(ms).toDateString().slice(0, 3)} ${localTime(ms)}`;
}
