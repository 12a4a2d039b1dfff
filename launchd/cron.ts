import { Buffer } from "node:buffer";
import { usageError } from "../core/errors.ts";
import { shellCommand } from "../core/escape.ts";
import { type Calendar, spellValues } from "./calendar.ts";
import type { Job } from "./job.ts";
import { ask, type Definition, type Host, type Scheduler, tell, toolFailure } from "./scheduler.ts";

// Debian refuses a longer command, and macOS cuts it silently.
const MAX_COMMAND_BYTES = 998;
const PLACE = "crontab";

// Plain numbers only: cron reads a day field that starts with `*`, such as a step, as AND.
export function cronFields({ minutes, hours, days, months, weekdays }: Calendar): string {
  return [minutes, hours, days, months, weekdays].map((values) => spellValues(values, "-")).join(
    " ",
  );
}

function render({ name, calendar, command }: Job): Definition {
  const unfit = command.find((word) => word.includes("\\"));
  if (unfit !== undefined) {
    throw usageError(`crons disagree on the backslash in ${unfit}; rename that folder`);
  }
  // An unescaped % ends the command, even inside quotes.
  const line = `${shellCommand(command).replaceAll("%", "\\%")} # ${name}`;
  const bytes = Buffer.byteLength(line);
  if (bytes > MAX_COMMAND_BYTES) {
    throw usageError(
      `the job's command takes ${bytes} bytes, and cron allows ${MAX_COMMAND_BYTES}; ` +
        "use shorter paths, or another --scheduler",
    );
  }
  return [{ place: PLACE, text: `${cronFields(calendar)} ${line}\n` }];
}

export function cron(host: Host): Scheduler {
  /** The table's lines with their ends, as Latin-1 so that other jobs keep their very bytes. */
  async function readTable(): Promise<string[]> {
    const command = ["crontab", "-l"];
    const result = await ask(host, command);
    if (result.code === 0) {
      return Buffer.from(result.stdout).toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
    }
    // Any other failure read as "empty" would wipe the user's jobs at the next write.
    if (result.code === 1 && result.stderr.includes("no crontab for")) return [];
    throw toolFailure(command, result);
  }
  const isOurs = (line: string, name: string): boolean => line.trimEnd().endsWith(` # ${name}`);

  async function read(name: string): Promise<Definition> {
    return (await readTable()).filter((line) => isOurs(line, name))
      .map((line) => ({ place: PLACE, text: Buffer.from(line, "latin1").toString() }));
  }

  return {
    render,
    read,
    isLoaded: async (name) => (await read(name)).some(({ text }) => !/^\s*#/.test(text)),
    async put(name, definition) {
      const before = await readTable();
      const ours = definition.map(({ text }) => Buffer.from(text).toString("latin1"));
      const others = before.filter((line) => !isOurs(line, name));
      const position = before.findIndex((line) => isOurs(line, name));
      // A last line without its newline stays last, so that it is not joined to ours.
      const end = others.findLastIndex((line) => line.endsWith("\n")) + 1;
      const after = others.toSpliced(position === -1 ? end : position, 0, ...ours).join("");
      if (after !== before.join("")) {
        await tell(host, ["crontab", "-"], Buffer.from(after, "latin1"));
      }
    },
  };
}
