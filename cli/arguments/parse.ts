import { usageError } from "../../core/errors.ts";
import { didYouMean } from "../../core/nearest.ts";
import type { Call, Command, Flag } from "./call.ts";
import {
  commandNamed,
  COMMANDS,
  firstWords,
  flagsOf,
  PLACE_FLAGS,
  subcommandsOf,
} from "./command_table.ts";

/** What people type for a command when they guess by meaning rather than by spelling. */
const OTHER_WORDS = new Map([
  ["reply", "send --reply-to"],
  ["status", "digest, or doctor"],
  ["archive", "done"],
  ["list", "inbox"],
  ["ls", "inbox"],
  ["read", "show"],
  ["find", "search"],
  ["rename", "init --as"],
  ["install", "schedule install, or hook install"],
  ["uninstall", "schedule uninstall, or hook uninstall"],
]);

function emptyCall(command: Command, operands: string[] = []): Call {
  return { command, values: {}, switches: {}, operands, problems: [], strays: [] };
}

/** The index of the first word at or after `start` that is not a place flag or its value. */
function skipPlaceFlags(args: string[], start: number): number {
  const [, name = "", inline] = args[start]?.match(/^--(\w+)(=)?/) ?? [];
  return Object.hasOwn(PLACE_FLAGS, name) ? skipPlaceFlags(args, start + (inline ? 1 : 2)) : start;
}

export function unknownCommand(word: string): Error {
  const names = COMMANDS.map(({ name }) => name);
  const whole = OTHER_WORDS.get(word) ?? names.find((name) => name.endsWith(` ${word}`));
  const guess = didYouMean(
    word,
    firstWords(COMMANDS).map(([first]) => first),
    `"coord --help" lists the commands`,
  );
  return usageError(`unknown command "${word}"`, `${whole ? `did you mean ${whole}?` : guess}`);
}

/** Finds the command's one or two words, and returns the other arguments. */
function splitCommand(args: string[]): [Command, string[]] {
  const help = commandNamed("help")!;
  const first = skipPlaceFlags(args, 0);
  const word = args[first];
  if (word === undefined || word === "--help" || word === "-h") return [help, []];
  if (["--version", "-V", "-v"].includes(word)) return [commandNamed("version")!, []];
  const second = skipPlaceFlags(args, first + 1);
  const next = args[second];
  const member = commandNamed(`${word} ${next}`);
  if (member) return [member, args.toSpliced(second, 1).toSpliced(first, 1)];
  const single = commandNamed(word);
  if (single) return [single, args.toSpliced(first, 1)];
  if (word.startsWith("-")) {
    throw usageError(`a command must come before ${word}`, `"coord --help" lists the commands`);
  }
  const family = subcommandsOf(word);
  if (family.length === 0) throw unknownCommand(word);
  if (next === "--help" || next === "-h") return [help, [word]];
  const isMissing = next === undefined || next.startsWith("-");
  const listing = commandNamed(`${word} list`);
  if (isMissing && listing) return [listing, args.toSpliced(first, 1)];
  const names = family.map(({ name }) => name.split(" ")[1]);
  const choices = `give one of ${names.join(", ")}`;
  throw isMissing
    ? usageError(`"coord ${word}" needs a subcommand`, choices)
    : usageError(`"coord ${word}" has no subcommand "${next}"`, didYouMean(next, names, choices));
}

interface Token {
  kind: string;
  index: number;
  name?: string;
  value?: string;
  inlineValue?: boolean;
}

/** The tokens of a line that holds only words and known long flags; undefined for any other. */
function plainTokens(args: string[], flags: Record<string, Flag>): Token[] | undefined {
  const tokens: Token[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index];
    const [, name = "", inline] = word.match(/^--([^=]+)(?:=(.*))?$/s) ?? [];
    if (!word.startsWith("-")) tokens.push({ kind: "positional", index, value: word });
    else if (!Object.hasOwn(flags, name)) return undefined;
    else {
      const inlineValue = inline !== undefined;
      tokens.push({
        kind: "option",
        index,
        name,
        inlineValue,
        value: inline ?? (flags[name].value && args[++index]),
      });
    }
  }
  return tokens;
}

async function tokenize(args: string[], flags: Record<string, Flag>): Promise<Token[]> {
  // node:util takes about as long to load as a prompt's whole count, and a hook runs at each tool call.
  const plain = plainTokens(args, flags);
  if (plain) return plain;
  const { parseArgs } = await import("node:util");
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { value, short }]) => [
      name,
      { type: value ? "string" as const : "boolean" as const, ...(short && { short }) },
    ]),
  );
  return parseArgs({ args, options, strict: false, tokens: true }).tokens;
}

function takeFlag(call: Call, token: Token, flags: Record<string, Flag>): void {
  const { name = "", value, inlineValue } = token;
  const placeholder = flags[name].value;
  const swallowedFlag = !inlineValue && value?.startsWith("--") &&
    Object.hasOwn(flags, value.slice(2));
  if (placeholder === undefined) {
    call.switches[name] = true;
    if (value !== undefined) {
      call.problems.push(usageError(`--${name} takes no value`, `leave out "=${value}"`));
    }
    return;
  }
  if (value === undefined) call.unfinished = `--${name}`;
  if (value === undefined || swallowedFlag || (value === "" && placeholder !== "TEXT")) {
    call.problems.push(usageError(`--${name} needs a value`, `write --${name} ${placeholder}`));
  } else if (call.values[name] !== undefined && call.values[name] !== value) {
    call.problems.push(usageError(`--${name} is given twice`, `give it once`));
  }
  call.values[name] = value;
}

/** Reads a command line. A wrong command throws; wrong flags and operands go into `problems`. */
export async function parseCall(allArgs: string[]): Promise<Call> {
  const [command, args] = splitCommand(allArgs);
  const call = emptyCall(command);
  const flags = flagsOf(command);
  const wanted = command.operands ?? "";
  const most = wanted.includes("...") ? Infinity : wanted === "" ? 0 : 1;
  const seeHelp = `see "coord help ${command.name}"`;
  const strays = new Set<number>();
  for (const token of await tokenize(args, flags)) {
    const { kind, index, name = "", value = "" } = token;
    if (kind === "option" && Object.hasOwn(flags, name)) takeFlag(call, token, flags);
    else if (kind === "positional" && call.operands.length < most) call.operands.push(value);
    else if (kind === "option") {
      strays.add(index);
      const typed = args[index].split("=")[0];
      const spellings = Object.keys(flags).map((flag) => `--${flag}`);
      const guess = didYouMean(typed.replace(/^-+/, "--"), spellings, seeHelp);
      call.problems.push(usageError(`"coord ${command.name}" has no flag ${typed}`, guess));
    } else if (kind === "positional") {
      strays.add(index);
      call.problems.push(usageError(`"coord ${command.name}" did not expect "${value}"`, seeHelp));
    } else if (most === 0) strays.add(index);
  }
  if (call.switches.help) return emptyCall(commandNamed("help")!, command.name.split(" "));
  if (call.operands.length < wanted.split(" ").filter((word) => /^[A-Z]/.test(word)).length) {
    call.problems.push(usageError(`"coord ${command.name}" needs ${wanted}`, seeHelp));
  }
  call.strays = [...strays].map((index) => args[index]);
  return call;
}
