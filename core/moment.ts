import { casual, type ParsedResult } from "chrono-node";
import { OVER_THE_LIMIT, parseDuration } from "./duration.ts";
import { known, type Measured, unknown } from "./measured.ts";
import { DAY, isoTime, parseDate, SECOND, WEEK } from "./time.ts";
import { shortened } from "./words.ts";

// Parses times as people type them, with the chrono library. The whole text must be understood, and
// must have only one meaning.

// 1/2 means January to some people and February to others, and 3M can mean months or minutes.
const AMBIGUOUS = /\d[/.]\d{1,2}(?!\d*\s*[ap]m)|^\d\d?-\d|\d\s*M\b/;
// Among the zone names that end in T, these are accepted. Others, such as CST, IST and BST, each
// name several zones.
const PLAIN_ZONE = /(\b(UTC|GMT|[CEW]ES?T|[EP][SD]?T|JST|KST)|\dZ|[+-]\d\d?:?(\d\d)?\)?)$/i;
const NO_ZONE = /\b(at|sat|next|sept|oct|night)\b/gi;
const END_OF_DAY =
  /\b(eod|cob|end of (the )?(business )?day|close of business|(tonight )?(at )?(12 )?midnight( tonight)?)\b,?/i;
// A date without a year that passed this recently is taken for a mistake, and not for next year's.
const JUST_PASSED = 5 * WEEK;
const BARE_HOUR = /\bat ([1-9]|1[01])(?![\d:.])|o'clock|(^|\s)[1-6]:\d\d/i;
const MONTHS_AHEAD = /^(?!.*(day|week|\d(st|nd|rd))).*\bmonths?\b/i;
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const WEEKDAY = new RegExp(String.raw`\b(${WEEKDAYS.join("|")})`, "i");

/** Whether a day without a time means the start or the end of that day. */
type Edge = "start" | "end";

function edgeOf(time: number, edge: Edge): number {
  return edge === "start"
    ? new Date(time).setHours(0, 0, 0, 0)
    : new Date(time).setHours(23, 59, 59, 0);
}

/**
 * Rewrites `2027/01/05`, `15.01.2027` and `17.00` in ISO's forms, where they have only one meaning.
 */
function inIsoForms(text: string): string {
  const iso = (year: string, month: string, day: string): string =>
    `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  return text
    .replace(
      /\b(\d{4})([/.])(\d\d?)\2(\d\d?)\b/,
      (_, year, _mark, month, day) => iso(year, month, day),
    )
    .replace(
      /\b(\d\d?)([/.-])(\d\d?)\2(\d{4})\b/,
      (whole, a, _mark, b, year) =>
        +a > 12 || +a === +b ? iso(year, b, a) : +b > 12 ? iso(year, a, b) : whole,
    )
    // A final "17.30" is a time, since 30 is no month. "9.10" could be a date, and is left alone.
    .replace(
      /(?<=^|\s)([01]?\d|2[0-3])\.(00|1[3-9]|[2-5]\d)$/,
      (whole, hour, minute, at) =>
        at > 0 || minute === "00" || +hour > 12 ? `${hour}:${minute}` : whole,
    )
    .replace(/(?<=(?:today|tomorrow|\d{4}-\d\d-\d\d) (?:at )?\d\d?)\.(?=\d\d$)/i, ":");
}

/** `unknownZone` is a value of TZ whose rules this program cannot follow. */
function zoneDoubt(typed: string, unknownZone?: string): Measured<never> | undefined {
  const namesItsZone = /(\b(UTC|GMT)|\dZ|:\d\d ?[+-]\d\d:?\d\d)$/i.test(typed);
  return unknownZone === undefined || namesItsZone ? undefined : unknown(
    `"${shortened(typed, 40)}" depends on the time zone, and coord cannot follow TZ=${
      shortened(unknownZone, 40)
    }`,
    "set TZ to a name such as Europe/Oslo, or give a duration",
  );
}

function notUnderstood(typed: string, examples: string): Measured<never> {
  if (/^[^/.-]*\b\d\d?[/.-]\d\d?\b/.test(typed)) {
    return unknown(
      `"${
        shortened(typed, 40)
      }" is ambiguous, since people put the day and the month in either order`,
      "name the month, as in 2 jan, or write 2027-01-02; write a time as 17:05",
    );
  }
  return unknown(
    `"${shortened(typed, 40)}" is neither a duration nor a date`,
    `write one such as ${examples}`,
  );
}

/**
 * chrono's result, but only if it covers the whole text. Otherwise "frday 9am" would be read as
 * "9am".
 */
function wholeMatch(words: string, now: number, forwardDate: boolean): ParsedResult | undefined {
  if (words.length > 100 || AMBIGUOUS.test(words)) return undefined;
  const [found] = casual.parse(words, new Date(now), { forwardDate });
  return found?.text === words && !found.end ? found : undefined;
}

function hasTime({ start, text }: ParsedResult): boolean {
  return start.isCertain("hour") ||
    /morning|noon|evening|night|^in |from now|later|ago|^(?!next)\w+ (day|week|month)s?$/i.test(
      text,
    );
}

/** Why a parsed time is ambiguous or contradicts itself. Undefined if it is neither. */
function doubtAbout(found: ParsedResult): Measured<never> | undefined {
  const { text, start } = found;
  if (
    start.isCertain("timezoneOffset") && /\b[a-z]{1,4}t\b/i.test(text.replace(NO_ZONE, "")) &&
    !PLAIN_ZONE.test(text)
  ) {
    return unknown(
      `the zone in "${text}" can mean several`,
      "give UTC or an offset, such as 17:00 +01:00",
    );
  }
  if (start.isCertain("timezoneOffset") && !hasTime(found)) {
    return unknown(`"${text}" has a zone but no time`, "give the hour too, such as 17:00");
  }
  if (
    BARE_HOUR.test(text) && !start.isCertain("meridiem") &&
    !/morning|noon|evening|night/i.test(text)
  ) {
    return unknown(`the hour in "${text}" can mean two`, "add am or pm");
  }
  const named = WEEKDAYS.indexOf(
    text.match(/\bmonth/i) ? "" : text.match(WEEKDAY)?.[1].toLowerCase() ?? "",
  );
  const day = new Date(start.get("year")!, start.get("month")! - 1, start.get("day")!);
  return named < 0 || named === day.getDay() ? undefined : unknown(
    `"${text}" contradicts itself, since that day is ${day.toDateString()}`,
    "give the weekday or the date",
  );
}

function parseWords(words: string, now: number, edge: Edge): Measured<number> | undefined {
  // For "today" and the like, chrono must not move a time that has passed to tomorrow.
  const isToday = /\b(today|tonight|this (morning|afternoon|evening))\b/i.test(words);
  const first = /\b(last|past)\b|^this (week|month|year)$/i.test(words)
    ? undefined
    : wholeMatch(words, now, !isToday && !/yesterday|ago/i.test(words));
  const lacksYear = first?.start.isCertain("month") && !first.start.isCertain("year");
  const found = lacksYear ? wholeMatch(words, now - JUST_PASSED, true) : first;
  if (found === undefined) return undefined;
  const doubt = doubtAbout(found);
  if (doubt) return doubt;
  const date = new Date(hasTime(found) ? found.date() : edgeOf(found.date().getTime(), edge));
  // A month after 31 January is the end of February. chrono would overflow into March.
  if (MONTHS_AHEAD.test(words) && date.getDate() < 4 && new Date(now).getDate() > 28) {
    date.setDate(0);
  }
  // Today's weekday means today, unless the time has passed.
  if (found.start.isCertain("weekday") && !found.start.isCertain("day") && !/next/i.test(words)) {
    date.setDate(date.getDate() - 7);
    while (date.getTime() <= now) date.setDate(date.getDate() + 7);
  }
  // A bare time with a zone means its next occurrence. chrono would use the local date, which may
  // be a day ahead of that zone's.
  const isOnlyTime = !found.start.isCertain("weekday") && !found.start.isCertain("month");
  if (isOnlyTime && found.start.isCertain("timezoneOffset")) {
    return known(now + ((date.getTime() - now) % DAY + DAY) % DAY);
  }
  return known(date.getTime());
}

function parseFuture(
  text: string,
  now: number,
  edge: Edge,
  unknownZone?: string,
): Measured<number> {
  const typed = text.trim();
  const words = inIsoForms(typed.replace(/^(by|until|till) +/i, "")).replace(
    END_OF_DAY,
    "23:59:59",
  );
  const duration = parseDuration(words.replace(/^(in|within) +/i, ""));
  if (!duration.known && (/^\d+$/.test(typed) || duration === OVER_THE_LIMIT)) return duration;
  const doubt = !duration.known && zoneDoubt(typed, unknownZone);
  if (doubt) return doubt;
  const date = parseDate(words);
  if (Number.isNaN(date)) return unknown(`"${typed}" is not a real date`, "write it as YYYY-MM-DD");

  const moment = duration.known
    ? known(now + duration.value)
    : date === undefined
    ? parseWords(words, now, edge)
    : known(words.includes(":") ? date : edgeOf(date, edge));
  if (moment === undefined) {
    return notUnderstood(typed, `3d, fri, tomorrow 9am or ${isoTime(now + WEEK).slice(0, 10)}`);
  }
  if (!moment.known) return moment;
  if (moment.value <= now) return unknown(`"${typed}" is not in the future`, "give a later time");
  return moment.value - now > 36500 * DAY && date === undefined
    ? OVER_THE_LIMIT
    : known(Math.ceil(moment.value / SECOND) * SECOND);
}

/** Parses the end of a snooze. A day without a time means the start of that day, in local time. */
export function parseSnooze(text: string, now: number, unknownZone?: string): Measured<number> {
  return parseFuture(text, now, "start", unknownZone);
}

/**
 * Parses a deadline. A day without a time means the end of that day. `now` is accepted too, and
 * says that the sender is blocked.
 */
export function parseDeadline(text: string, now: number, unknownZone?: string): Measured<number> {
  return /^\s*now\s*$/i.test(text)
    ? known(Math.floor(now / SECOND) * SECOND)
    : parseFuture(text, now, "end", unknownZone);
}

/**
 * Parses `3d`, `yesterday`, `mon` or a date, and returns how many milliseconds ago that was. A day
 * means its start.
 */
export function parseSince(text: string, now: number, unknownZone?: string): Measured<number> {
  const typed = text.trim();
  const duration = parseDuration(typed);
  if (duration.known || /^\d+$/.test(typed) || duration === OVER_THE_LIMIT) return duration;
  const words = inIsoForms(typed);
  const found = wholeMatch(words, now, false);
  const doubt = zoneDoubt(typed, unknownZone) ?? (found && doubtAbout(found));
  if (doubt) return doubt;
  const date = new Date(
    parseDate(words) ??
      (found ? hasTime(found) ? found.date() : edgeOf(found.date().getTime(), "start") : NaN),
  );
  if (Number.isNaN(date.getTime())) return notUnderstood(typed, "3d, yesterday or mon");
  // chrono picks the nearest matching day, which may be in the future.
  if (date.getTime() > now && found && !found.start.isCertain("year")) {
    if (found.start.isCertain("day")) date.setFullYear(date.getFullYear() - 1);
    else date.setDate(date.getDate() - (found.start.isCertain("weekday") ? 7 : 1));
  }
  return date.getTime() > now
    ? unknown(`"${typed}" is not in the past`, "give an earlier time")
    : known(now - date.getTime());
}
