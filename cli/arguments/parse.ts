import { parseArgs } from "node:util";
import { usageError } from "../../core/errors.ts";
import type { Call, Command, Flag } from "./call.ts";
import { commandNamed, flagsOf, PLACE_FLAGS, subcommandsOf } from "./command_table.ts";
import { noSuchCommand, noSuchFlag } from "./guesses.ts";

function emptyCall(command: Command, operands: string[] = []): Call {
  return { command, values: {}, lists: {}, switches: {}, operands, problems: [], strays: [] };
}

/**
 * The index of the first argument at or after `start` that is not --root, --state, --config or the
 * value of one.
 */
function skipPlaceFlags(args: string[], start: number): number {
  const [, name = "", equals] = args[start]?.match(/^--([^=]*)(=)?/) ?? [];
  if (!Object.hasOwn(PLACE_FLAGS, name)) return start;
  return skipPlaceFlags(args, start + (equals ? 1 : 2));
}

/** Finds the command that the arguments name, and returns it with the remaining arguments. */
function splitCommand(args: string[]): [Command, string[]] {
  const help = commandNamed("help")!;
  const first = skipPlaceFlags(args, 0);
  const word = args[first];
  if (word === undefined) return [help, []];
  if (word === "--help" || word === "-h") return [help, args.filter((arg) => arg === "--all")];
  if (["--version", "-V", "-v"].includes(word)) return [commandNamed("version")!, []];
  const second = skipPlaceFlags(args, first + 1);
  const next = args[second];
  const member = commandNamed(`${word} ${next}`);
  if (member) return [member, args.toSpliced(second, 1).toSpliced(first, 1)];
  const single = commandNamed(word);
  if (single) return [single, args.toSpliced(first, 1)];
  if ((next === "--help" || next === "-h") && subcommandsOf(word).length > 0) return [help, [word]];
  const listing = (next === undefined || next.startsWith("-")) && commandNamed(`${word} list`);
  if (listing) return [listing, args.toSpliced(first, 1)];
  throw noSuchCommand(word, next);
}

interface Token {
  kind: string;
  index: number;
  name?: string;
  value?: string;
  inlineValue?: boolean;
}

function tokenize(args: string[], flags: Record<string, Flag>): Token[] {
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
  if (
    value === undefined || swallowedFlag ||
    (value === "" && placeholder !== "TEXT" && !flags[name].mayBeEmpty)
  ) {
    call.problems.push(usageError(`--${name} needs a value`, `write --${name} ${placeholder}`));
  } else if (placeholder === "TEXT" && value.includes("\ufffd")) {
    // Deno replaces an argument's invalid UTF-8 with U+FFFD.
    const remedy = "set the terminal to UTF-8, or convert the text with iconv";
    call.problems.push(usageError(`--${name} is not UTF-8 text`, remedy));
  } else if (flags[name].repeats) {
    (call.lists[name] ??= []).push(value);
  } else if (call.values[name] !== undefined && call.values[name] !== value) {
    call.problems.push(usageError(`--${name} is given twice`, `give it once`));
  }
  call.values[name] = value;
}

/**
 * Parses a command line. An unknown command throws. Wrong flags and operands are collected in
 * `problems`.
 */
export function parseCall(allArgs: string[]): Call {
  const [command, args] = splitCommand(allArgs);
  const call = emptyCall(command);
  const flags = flagsOf(command);
  const wanted = command.operands ?? "";
  const least = wanted.split(" ").filter((word) => word !== "" && !word.startsWith("[")).length;
  const most = wanted.includes("...") ? Infinity : wanted === "" ? 0 : 1;
  const seeHelp = `see "coord help ${command.name}"`;
  const strays = new Set<number>();
  for (const token of tokenize(args, flags)) {
    const { kind, index, name = "", value = "" } = token;
    if (kind === "option" && Object.hasOwn(flags, name)) takeFlag(call, token, flags);
    else if (kind === "positional" && call.operands.length < most) call.operands.push(value);
    else if (kind === "option") {
      strays.add(index);
      call.problems.push(noSuchFlag(command, args[index]));
    } else if (kind === "positional") {
      strays.add(index);
      call.problems.push(usageError(`"coord ${command.name}" did not expect "${value}"`, seeHelp));
    } else if (most === 0) strays.add(index);
  }
  if (call.switches.help) return emptyCall(commandNamed("help")!, command.name.split(" "));
  if (call.operands.length < least) {
    call.problems.push(usageError(`"coord ${command.name}" needs ${wanted}`, seeHelp));
  }
  call.strays = [...strays].map((index) => args[index]);
  return call;
}
