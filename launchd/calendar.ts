import { Cron, CronPattern } from "croner";
import { causeOf } from "../core/errors.ts";
import { known, type Measured, unknown } from "../core/measured.ts";

/**
 * A schedule as croner reads it, in the terms that every scheduler has. An absent list means
 * "every". When `days` and `weekdays` are both present, either one is enough.
 */
export interface Calendar {
  minutes?: number[];
  hours?: number[];
  days?: number[];
  months?: number[];
  /** 0 is Sunday. */
  weekdays?: number[];
}

const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const EXAMPLE = `write five fields, minute hour day month weekday, such as "0 9,14 * * *"`;

function valuesOf(flags: number[], first: number): number[] | undefined {
  const values = flags.flatMap((flag, i) => flag ? [first + i] : []);
  return values.length === flags.length ? undefined : values;
}

/** What croner accepts and no scheduler shares, by its spelling. */
function extensionIn([, , day, , weekday]: string[]): string | undefined {
  if (/[LW]/i.test(day)) return "L and W (last day, nearest weekday)";
  if (/[L#]/i.test(weekday)) return "L and # (last or nth weekday of a month)";
  return weekday.includes("+") ? "+ (day and weekday both)" : undefined;
}

/** Reads a five-field cron expression, or says why no scheduler could follow it exactly. */
export function parseCalendar(expression: string): Measured<Calendar> {
  const fields = expression.trim().split(/\s+/);
  const isNickname = fields.length === 1 && fields[0].startsWith("@");
  if (!isNickname && fields.length !== 5) {
    const extra = fields.length > 5 ? ", and launchd and cron know no seconds or years" : "";
    return unknown(`it has ${fields.length} fields${extra}; ${EXAMPLE}`);
  }
  const extension = isNickname ? undefined : extensionIn(fields);
  if (extension) return unknown(`launchd and cron cannot express ${extension}; list plain numbers`);
  let pattern: CronPattern;
  try {
    pattern = new CronPattern(expression.trim(), undefined, { mode: "5-part" });
  } catch (error) {
    const cause = causeOf(error).replace(/^CronPattern: /, "").replace(/\.$/, "");
    return unknown(`${cause}; ${EXAMPLE}`);
  }
  const months = valuesOf(pattern.month, 1);
  let days = valuesOf(pattern.day, 1);
  let weekdays = valuesOf(pattern.dayOfWeek, 0);
  // Either field is enough, so one that lists everything makes the other moot.
  if (!pattern.starDOM && !pattern.starDOW && !(days && weekdays)) days = weekdays = undefined;
  const longest = Math.max(...(months ?? [1]).map((month) => LONGEST_MONTHS[month - 1]));
  days = days?.filter((day) => day <= longest);
  if (days?.length === 0) {
    if (!weekdays) {
      return unknown("it never fires, since those months have no such day; mend the day");
    }
    days = undefined;
  }
  const [minutes, hours] = [valuesOf(pattern.minute, 0), valuesOf(pattern.hour, 0)];
  return known({ minutes, hours, days, months, weekdays });
}

/** The next times at which an expression fires, in the machine's zone. */
export function firingsAfter(expression: string, time: number, count: number): number[] {
  return new Cron(expression.trim(), { mode: "5-part" }).nextRuns(count, new Date(time)).map(
    Number,
  );
}
