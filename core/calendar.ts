import { Cron, CronPattern } from "croner";
import { causeOf } from "./errors.ts";
import { known, type Measured, unknown } from "./measured.ts";
import { counted } from "./words.ts";

/**
 * A parsed cron schedule, in terms that launchd, cron and systemd all have. An absent list means
 * "every". If both `days` and `weekdays` are given, a day that matches either one counts.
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

/**
 * Names the syntax in an expression that the croner library accepts and the schedulers do not.
 * Undefined if there is none.
 */
function extensionIn([, , day, , weekday]: string[]): string | undefined {
  if (/[LW]/i.test(day)) return "L and W (last day, nearest weekday)";
  if (/[L#]/i.test(weekday)) return "L and # (last or nth weekday of a month)";
  return weekday.includes("+") ? "+ (day and weekday both)" : undefined;
}

/** Parses a five-field cron expression, or says why the schedulers could not follow it exactly. */
export function parseCalendar(expression: string): Measured<Calendar> {
  const fields = expression.trim().split(/\s+/);
  const isNickname = fields.length === 1 && fields[0].startsWith("@");
  if (!isNickname && fields.length !== 5) {
    const extra = fields.length > 5 ? ", and launchd and cron know no seconds or years" : "";
    return unknown(`it has ${counted(fields.length, "field")}${extra}`, EXAMPLE);
  }
  const extension = isNickname ? undefined : extensionIn(fields);
  if (extension) {
    return unknown(`launchd and cron cannot express ${extension}`, "list plain numbers");
  }
  let pattern: CronPattern;
  try {
    pattern = new CronPattern(expression.trim(), undefined, { mode: "5-part" });
  } catch (error) {
    const cause = causeOf(error).replace(/^CronPattern: /, "").replace(/\.$/, "");
    return unknown(cause, EXAMPLE);
  }
  const months = valuesOf(pattern.month, 1);
  let days = valuesOf(pattern.day, 1);
  let weekdays = valuesOf(pattern.dayOfWeek, 0);
  // A day needs to match only one of the two fields. So if either lists every value, both mean
  // "every day".
  if (!pattern.starDOM && !pattern.starDOW && !(days && weekdays)) days = weekdays = undefined;
  const longest = Math.max(...(months ?? [1]).map((month) => LONGEST_MONTHS[month - 1]));
  days = days?.filter((day) => day <= longest);
  if (days?.length === 0) {
    if (!weekdays) {
      return unknown("it never fires, since those months have no such day", "mend the day");
    }
    days = undefined;
  }
  const minutes = valuesOf(pattern.minute, 0);
  const hours = valuesOf(pattern.hour, 0);
  return known({ minutes, hours, days, months, weekdays });
}

/** A cron expression, and the scheduler's time zone if that differs from this process's. */
export interface Timing {
  schedule: string;
  zone?: string;
}

function cronOf({ schedule, zone }: Timing): Cron {
  return new Cron(schedule.trim(), { mode: "5-part", timezone: zone });
}

/** The next `count` times at which a schedule runs. */
export function firingsAfter(timing: Timing, time: number, count: number): number[] {
  return cronOf(timing).nextRuns(count, new Date(time)).map(Number);
}

/** The longest time between two runs. That is the period to set at the healthcheck service. */
export function longestGap(timing: Timing, now: number): number {
  const cron = cronOf(timing);
  // The longest gap either lies within a day or spans a midnight. So this checks a day's worth of
  // runs, and then each midnight of a year.
  const today = firingsAfter(timing, now, 24 * 60);
  const midnights = firingsAfter({ ...timing, schedule: "0 0 * * *" }, today[0], 366);
  const overMidnight = midnights.map((midnight) => {
    const [previous] = cron.previousRuns(1, new Date(midnight));
    return Number(cron.nextRun(previous)) - Number(previous);
  });
  return Math.max(...today.slice(1).map((time, i) => time - today[i]), ...overMidnight);
}

/**
 * Writes a cron field: `*` for undefined, or else a list in which three or more consecutive values
 * become a range, joined by `through`.
 */
export function spellValues(values: number[] | undefined, through: string): string {
  if (values === undefined) return "*";
  const runs: number[][] = [];
  for (const value of values) {
    if (runs.at(-1)?.at(-1) === value - 1) runs.at(-1)!.push(value);
    else runs.push([value]);
  }
  return runs.map((run) => run.length > 2 ? `${run[0]}${through}${run.at(-1)}` : run.join()).join();
}
