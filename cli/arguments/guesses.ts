// The errors for a command or a flag that does not exist, each with a guess at what was meant.
import { type CoordError, usageError } from "../../core/errors.ts";
import { didYouMean } from "../../core/nearest.ts";
import type { Command } from "./call.ts";
import { commandsOf, firstWords, flagsOf, subcommandsOf } from "./command_table.ts";

/** Words that people type when they guess a command's name, each with the real command. */
const OTHER_WORDS = new Map([
  ["reply", "send --reply-to"],
  ["status", "digest, or doctor"],
  ["archive", "done"],
  ["list", "inbox"],
  ["ls", "inbox"],
  ["read", "show"],
  ["find", "search"],
  ["rename", "init --as"],
  ["install", "setup"],
  ["uninstall", "setup --undo"],
]);

export function unknownCommand(word: string): CoordError {
  const names = commandsOf().map(({ name }) => name);
  const whole = OTHER_WORDS.get(word) ?? names.find((name) => name.endsWith(` ${word}`));
  const guess = didYouMean(
    word,
    firstWords(commandsOf()).map(([first]) => first),
    `"coord help --all" lists the commands`,
  );
  return usageError(`unknown command "${word}"`, `${whole ? `did you mean ${whole}?` : guess}`);
}

/** The error for a command line whose first one or two words name no command. */
export function noSuchCommand(word: string, next: string | undefined): CoordError {
  if (word.startsWith("-")) {
    return usageError(
      `a command must come before ${word}`,
      `"coord help --all" lists the commands`,
    );
  }
  const names = subcommandsOf(word).map(({ name }) => name.split(" ")[1]);
  if (names.length === 0) return unknownCommand(word);
  const choices = `give one of ${names.join(", ")}`;
  return next === undefined || next.startsWith("-")
    ? usageError(`"coord ${word}" needs a subcommand`, choices)
    : usageError(`"coord ${word}" has no subcommand "${next}"`, didYouMean(next, names, choices));
}

export function noSuchFlag(command: Command, argument: string): CoordError {
  const [typed] = argument.split("=");
  const spellings = Object.keys(flagsOf(command)).map((flag) => `--${flag}`);
  const guess = didYouMean(
    typed.replace(/^-+/, "--"),
    spellings,
    `see "coord help ${command.name}"`,
  );
  return usageError(`"coord ${command.name}" has no flag ${typed}`, guess);
}
