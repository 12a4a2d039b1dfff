import { build } from "plist";
import type { Calendar } from "../core/calendar.ts";
import { failure, usageError } from "../core/errors.ts";
import type { Account } from "../core/program.ts";
import { sleep } from "../core/time.ts";
import {
  readFiles,
  readJobFiles,
  runSchedulerCommand,
  type Scheduler,
  toolFailure,
  writeFiles,
} from "./scheduler.ts";

const MOST_INTERVALS = 2000;
const TRIES = 20;
const PAUSE_MS = 250;
const NOT_LOADED = 3;
const STILL_UNLOADING = 5;
const NO_GRAPHICAL_LOGIN = 125;

type Interval = Record<string, number>;

function crossed(intervals: Interval[], key: string, values: number[] | undefined): Interval[] {
  return values
    ? intervals.flatMap((one) => values.map((value) => ({ ...one, [key]: value })))
    : intervals;
}

/** The `StartCalendarInterval` entries. A key that is left out means "every". */
function calendarIntervals(
  { minutes, hours, days, months, weekdays }: Calendar,
): Interval[] {
  if (months && weekdays) {
    throw usageError(
      "launchd may ignore the month when a weekday is given",
      "leave one of the two as *",
    );
  }
  // Day and Weekday go in separate entries, since sources disagree on whether launchd requires both
  // or either.
  const dates = days && weekdays
    ? [...crossed([{}], "Day", days), ...crossed([{}], "Weekday", weekdays)]
    : crossed(crossed([{}], "Day", days), "Weekday", weekdays);
  const intervals = crossed(
    crossed(crossed(dates, "Month", months), "Hour", hours),
    "Minute",
    minutes,
  );
  if (intervals.length <= MOST_INTERVALS) return intervals;
  throw usageError(
    `launchd would need ${intervals.length} calendar entries, and the limit is ${MOST_INTERVALS}`,
    "list fewer values, or use *",
  );
}

export function launchd(account: Account): Scheduler {
  const domain = `gui/${account.uid}`;
  const folder = `${account.home}/Library/LaunchAgents`;
  const plistPath = (name: string): string => `${folder}/${name}.plist`;
  const isLoaded = async (name: string): Promise<boolean> =>
    (await runSchedulerCommand(account, ["launchctl", "print", `${domain}/${name}`])).code === 0;

  async function unload(name: string): Promise<void> {
    if (!await isLoaded(name)) return;
    const command = ["launchctl", "bootout", `${domain}/${name}`];
    const result = await runSchedulerCommand(account, command);
    // bootout returns before the job is gone, and may report an error although it succeeds.
    for (let tries = 0; tries < TRIES; tries++) {
      if (result.code === NOT_LOADED || !await isLoaded(name)) return;
      await sleep(PAUSE_MS);
    }
    throw toolFailure(command, { ...result, stderr: result.stderr || "the job is still loaded" });
  }

  async function load(name: string): Promise<void> {
    // A label that was once disabled stays so across reboots, and makes bootstrap fail.
    await runSchedulerCommand(account, ["launchctl", "enable", `${domain}/${name}`]);
    const command = ["launchctl", "bootstrap", domain, plistPath(name)];
    for (let tries = 1;; tries++) {
      const result = await runSchedulerCommand(account, command);
      if (result.code === 0) return;
      if (result.code === NO_GRAPHICAL_LOGIN) {
        throw failure(
          "launchd takes the job only while you are logged in at the Mac's screen",
          "log in there",
          { name: "scheduler" },
        );
      }
      if (result.code !== STILL_UNLOADING || tries === TRIES) throw toolFailure(command, result);
      await sleep(PAUSE_MS);
    }
  }

  return {
    render: ({ name, calendar, command }) => [{
      place: plistPath(name),
      text: `${
        build({
          Label: name,
          ProgramArguments: command,
          // Unlike StartInterval, this key makes launchd catch up on a run that was missed during
          // sleep.
          StartCalendarInterval: calendarIntervals(calendar),
        })
      }\n`,
    }],
    read: (name) => readFiles([plistPath(name)]),
    readAll: () => readJobFiles(folder),
    isLoaded,
    async put(name, definition) {
      await unload(name);
      writeFiles([plistPath(name)], definition);
      if (definition.length > 0) await load(name);
    },
  };
}
