import { known, type Measured, unknown } from "./measured.ts";
import { DAY, HOUR, MINUTE, SECOND, WEEK } from "./time.ts";
import { counted, shortened } from "./words.ts";

const MAX_DURATION = 36500 * DAY;
export const OVER_THE_LIMIT = unknown("the duration is over the limit", "write 36500d or less");
const UNITS: [name: string, ms: number][] = [
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
  ["second", SECOND],
];
const SPELLINGS: [RegExp, number][] = [
  [/^(w|weeks?)$/i, WEEK],
  [/^(d|days?)$/i, DAY],
  [/^(h|hrs?|hours?)$/i, HOUR],
  // A capital M is refused, since people mean months by it as often as minutes.
  [/^m$/, MINUTE],
  [/^(mins?|minutes?)$/i, MINUTE],
  [/^(s|secs?|seconds?)$/i, SECOND],
];

/** Reads `90m`, `1d12h`, `1h30`, `1.5d` or `2 weeks` as milliseconds. */
export function parseDuration(text: string): Measured<number> {
  const trimmed = text.trim();
  if (/^\d{1,9}$/.test(trimmed)) {
    return unknown(
      `"${trimmed}" has no unit`,
      `write ${trimmed}d for days or ${trimmed}h for hours`,
    );
  }
  const wrong = unknown(
    `"${shortened(trimmed, 40)}" is not a duration`,
    "write a number and s, m, h, d or w, such as 3d",
  );
  const spelled = trimmed.replace(/\d\s*h\s*[0-5]\d$/i, "$&m");
  const parts = [...spelled.matchAll(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/giy)];
  if (spelled === "" || parts.map(([whole]) => whole).join("") !== spelled) return wrong;
  let total = 0;
  for (const [, amount, unit] of parts) {
    const size = SPELLINGS.find(([spelling]) => spelling.test(unit))?.[1];
    if (size === undefined) return wrong;
    total += Number(amount) * size;
  }
  if (total > MAX_DURATION) return OVER_THE_LIMIT;
  return known(Math.round(total));
}

function largestUnit(ms: number): [amount: number, name: string] {
  const [name, size] = UNITS.find(([, size]) => ms >= size) ?? ["second", SECOND];
  return [Math.floor(ms / size), name];
}

/**
 * A duration such as `9d`, `5h` or `12m`. It is rounded down, so that a wait is never overstated.
 */
export function shortDuration(ms: number): string {
  const [amount, name] = largestUnit(ms);
  return `${amount}${name[0]}`;
}

/** A duration such as `9 days` or `1 hour`, rounded down. */
export function longDuration(ms: number): string {
  return counted(...largestUnit(ms));
}

/** A duration such as `1d12h`, exact to the second. `parseDuration` can read it back. */
export function exactDuration(ms: number): string {
  let text = "";
  for (const [name, size] of UNITS) {
    if (ms >= size) text += `${Math.floor(ms / size)}${name[0]}`;
    ms %= size;
  }
  return text || "0s";
}

/** An age for a table: `9d`, or `?` if it is unknown. */
export function shortAge(age: Measured<number>): string {
  return age.known ? shortDuration(age.value) : "?";
}

/** An age in JSON: whole seconds, or null when it is unknown. */
export function ageSeconds(age: Measured<number>): number | null {
  return age.known ? Math.floor(age.value / SECOND) : null;
}

/**
 * How long an order has been taken. From one hour on it stays in hours, such as `30h`, since that
 * is the scale of a working session.
 */
export function claimAge(seconds: number | null): string {
  if (seconds === null) return "?";
  const ms = seconds * SECOND;
  return ms < HOUR ? shortDuration(ms) : `${Math.floor(ms / HOUR)}h`;
}
