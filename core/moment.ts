import { casual } from "chrono-node/en";
import { OVER_THE_LIMIT, parseDuration } from "./duration.ts";
import { known, type Measured, unknown } from "./measured.ts";
import { DAY, isoTime, parseDate, SECOND, WEEK } from "./time.ts";
import { shortened } from "./words.ts";

// 1/2 is January to some and February to others, and 3M is months or minutes.
const AMBIGUOUS = /\d[/.]\d{1,2}(?!\d*\s*[ap]m)|^\d\d?-\d|\d\s*M\b/;

/** What people type, such as `fri` or `tomorrow 9am`. chrono would take "frday 9am" for "9am". */
function parseWords(typed: string, now: number): number | undefined {
  if (typed.length > 100 || AMBIGUOUS.test(typed) || /\b(last|past)\b/i.test(typed)) {
    return undefined;
  }
  const [found] = casual.parse(typed, new Date(now), { forwardDate: true });
  if (found?.text !== typed || found.end) return undefined;
  const date = found.date();
  const hasTime = found.start.isCertain("hour") || /morning|noon|evening|night/i.test(typed);
  if (!hasTime) date.setHours(0, 0, 0, 0);
  // The name of today means the next such day, once its time has passed.
  if (found.start.isCertain("weekday") && date.getTime() <= now) {
    date.setDate(date.getDate() + 7);
  }
  return date.getTime();
}

/** Reads a duration from now, a date or a day's name. A day without a time is its start, in this zone. */
export function parseFuture(text: string, now: number): Measured<number> {
  const typed = text.trim();
  const duration = parseDuration(typed.toLowerCase() === "tomorrow" ? "1d" : typed);
  if (!duration.known && (/^\d+$/.test(typed) || duration === OVER_THE_LIMIT)) return duration;
  const moment = duration.known ? now + duration.value : parseDate(typed) ?? parseWords(typed, now);
  if (moment === undefined) {
    return unknown(
      `"${shortened(typed, 40)}" is neither a duration nor a date`,
      `write one such as 3d, fri, tomorrow 9am or ${isoTime(now + WEEK).slice(0, 10)}`,
    );
  }
  if (Number.isNaN(moment)) {
    return unknown(`"${typed}" is not a real date`, "write it as YYYY-MM-DD");
  }
  if (moment <= now) return unknown(`"${typed}" is not in the future`, "give a later time");
  return moment - now > 36500 * DAY && !parseDate(typed)
    ? OVER_THE_LIMIT
    : known(Math.ceil(moment / SECOND) * SECOND);
}

/** Like `parseFuture`, but `now` is a deadline too: it says that the sender is blocked. */
export function parseDeadline(text: string, now: number): Measured<number> {
  return /^\s*now\s*$/i.test(text)
    ? known(Math.floor(now / SECOND) * SECOND)
    : parseFuture(text, now);
}
