import { OVER_THE_LIMIT, parseDuration } from "./duration.ts";
import { known, type Measured, unknown } from "./measured.ts";
import { isoTime, SECOND, WEEK } from "./time.ts";
import { shortened } from "./words.ts";

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?) ?(Z|[+-]\d\d:\d\d)?)?$/i;

/** Reads a duration from now, or a date, which begins at midnight in this zone unless it says more. */
export function parseFuture(text: string, now: number): Measured<number> {
  const typed = text.trim();
  const [, day, time = "00:00", offset = ""] = typed.match(DATE) ?? [];
  const duration = parseDuration(typed.toLowerCase() === "tomorrow" ? "1d" : typed);
  if (day === undefined && !duration.known) {
    return /^\d+$/.test(typed) || duration === OVER_THE_LIMIT ? duration : unknown(
      `"${shortened(typed, 40)}" is neither a duration nor a date`,
      `write one such as 3d, or a date as ${isoTime(now + WEEK).slice(0, 10)}`,
    );
  }
  const moment = duration.known
    ? now + duration.value
    : Date.parse(`${day}T${time}${offset.toUpperCase()}`);
  // Date.parse turns 30 February into March.
  if (Number.isNaN(moment) || (day && !isoTime(Date.parse(day)).startsWith(day))) {
    return unknown(`"${typed}" is not a real date`, "write it as YYYY-MM-DD");
  }
  if (moment <= now) return unknown(`"${typed}" is not in the future`, "give a later time");
  return known(Math.ceil(moment / SECOND) * SECOND);
}
