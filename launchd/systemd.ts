import { type Calendar, spellValues } from "../core/calendar.ts";
import type { Account } from "../core/program.ts";
import {
  readFiles,
  readJobFiles,
  requireSchedulerCommand,
  runSchedulerCommand,
  type Scheduler,
  writeFiles,
} from "./scheduler.ts";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const SYSTEMCTL = ["systemctl", "--user"];

/**
 * The `OnCalendar` values. Weekdays and dates get separate values, since systemd would require both
 * to match.
 */
export function onCalendar({ minutes, hours, days, months, weekdays }: Calendar): string[] {
  const field = (values?: number[]): string => spellValues(values, "..").replace(/\b\d\b/g, "0$&");
  const at = (dates?: number[]): string =>
    `*-${field(months)}-${field(dates)} ${field(hours)}:${field(minutes)}:00`;
  if (weekdays === undefined) return [at(days)];
  const weekly = `${weekdays.map((day) => WEEKDAYS[day]).join(",")} ${at()}`;
  return days ? [at(days), weekly] : [weekly];
}

/**
 * Quotes one word of `ExecStart`. `$` is always doubled, which is right for arguments; the program
 * is always /usr/bin/env.
 */
function execWord(word: string): string {
  const escaped = word.replace(/[\\"]/g, "\\$&").replace(/[%$]/g, "$&$&");
  return /^[\w/=.-]+$/.test(word) ? word : `"${escaped}"`;
}

/**
 * The environment of the user's systemd manager, one variable to a line. Undefined if no manager
 * answers.
 */
async function managerEnvironment(account: Account): Promise<string | undefined> {
  const result = await runSchedulerCommand(account, [...SYSTEMCTL, "show-environment"]).catch(() =>
    undefined
  );
  return result?.code === 0 ? new TextDecoder().decode(result.stdout) : undefined;
}

export async function hasUserManager(account: Account): Promise<boolean> {
  return await managerEnvironment(account) !== undefined;
}

/**
 * The folder for user units. It goes by the manager's XDG_CONFIG_HOME, which can differ from this
 * shell's.
 */
async function unitFolder(account: Account): Promise<string> {
  const value = (await managerEnvironment(account))?.match(/^XDG_CONFIG_HOME=(.+)$/m)?.[1];
  const unquoted = value?.match(/^\$'(.*)'$/)?.[1].replace(/\\(.)/g, "$1");
  return `${unquoted ?? value ?? `${account.home}/.config`}/systemd/user`;
}

/**
 * Whether systemd runs the user's timers while they are logged out. It is also false if that cannot
 * be determined.
 */
export async function isLingering(account: Account): Promise<boolean> {
  const command = ["loginctl", "show-user", String(account.uid), "--property=Linger"];
  const result = await runSchedulerCommand(account, command).catch(() => undefined);
  return new TextDecoder().decode(result?.stdout).includes("Linger=yes");
}

export async function systemd(account: Account): Promise<Scheduler> {
  const folder = await unitFolder(account);
  const unitPaths = (name: string): string[] =>
    ["service", "timer"].map((kind) => `${folder}/${name}.${kind}`);
  const holds = async (question: string, name: string): Promise<boolean> =>
    (await runSchedulerCommand(account, [...SYSTEMCTL, question, `${name}.timer`])).code === 0;

  return {
    render({ name, calendar, command }) {
      const service = [
        "[Unit]",
        "Description=coord: sweep the mailboxes",
        "",
        "[Service]",
        "Type=oneshot",
        `ExecStart=${command.map(execWord).join(" ")}`,
        // A oneshot service has no timeout by default, and one that hangs would block every later
        // run.
        "TimeoutStartSec=25h",
      ];
      const timer = [
        "[Unit]",
        "Description=coord: sweep the mailboxes on a schedule",
        "",
        "[Timer]",
        ...onCalendar(calendar).map((value) => `OnCalendar=${value}`),
        "AccuracySec=1s",
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
      ];
      return [service, timer].map((lines, i) => (
        { place: unitPaths(name)[i], text: `${lines.join("\n")}\n` }
      ));
    },
    read: (name) => readFiles(unitPaths(name)),
    readAll: () => readJobFiles(folder),
    isLoaded: async (name) => await holds("is-active", name) && await holds("is-enabled", name),
    async put(name, definition) {
      const timer = `${name}.timer`;
      if (
        definition.length === 0 &&
        (await holds("is-active", name) || await holds("is-enabled", name))
      ) {
        await requireSchedulerCommand(account, [...SYSTEMCTL, "disable", "--now", timer]);
      }
      writeFiles(unitPaths(name), definition);
      await requireSchedulerCommand(account, [...SYSTEMCTL, "daemon-reload"]);
      if (definition.length === 0) return;
      await requireSchedulerCommand(account, [...SYSTEMCTL, "enable", timer]);
      await requireSchedulerCommand(account, [...SYSTEMCTL, "restart", timer]);
    },
  };
}
