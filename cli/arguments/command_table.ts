import type { Command, Flag } from "./call.ts";
import { PLACE_FLAGS } from "./flags.ts";
import { ACKNOWLEDGE } from "./groups/acknowledge.ts";
import { DECIDE } from "./groups/decide.ts";
import { MAIL } from "./groups/mail.ts";
import { SEE } from "./groups/see.ts";
import { SET_UP } from "./groups/set_up.ts";
import { WORK } from "./groups/work.ts";

export const GROUPS: Record<string, Command[]> = {
  "See": SEE,
  "Decide": DECIDE,
  "Acknowledge": ACKNOWLEDGE,
  "Mail": MAIL,
  "Plan work": WORK,
  "Set up": SET_UP,
};

export const COMMANDS: Command[] = Object.values(GROUPS).flat();

export function commandNamed(name: string): Command | undefined {
  return COMMANDS.find((command) => command.name === name);
}

export function subcommandsOf(word: string): Command[] {
  return COMMANDS.filter(({ name }) => name.startsWith(`${word} `));
}

export function flagsOf({ flags }: Command): Record<string, Flag> {
  return { ...flags, ...PLACE_FLAGS, help: { short: "h", help: "show this help" } };
}

/** Each first word with its summary. A family of subcommands is summed up by their names. */
export function firstWords(commands: Command[]): [word: string, summary: string][] {
  return [...Map.groupBy(commands, ({ name }) => name.split(" ")[0])].map(([word, members]) => [
    word,
    members.map(({ name, summary }) => name === word ? `${summary};` : `${name.split(" ")[1]},`)
      .join(" ").slice(0, -1),
  ]);
}
