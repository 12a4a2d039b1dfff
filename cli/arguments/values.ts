import { parseDuration } from "../../core/duration.ts";
import { usageError } from "../../core/errors.ts";
import { required } from "../../core/measured.ts";
import { shortened } from "../../core/words.ts";
import type { Call } from "./call.ts";

/** A flag's duration in milliseconds; undefined when the flag is absent. */
export function durationFlag({ values }: Call, flag: string): number | undefined {
  const text = values[flag];
  return text === undefined ? undefined : required(parseDuration(text), `--${flag}`);
}

function givenOf(call: Call, choices: string[]): string[] {
  return choices.filter((choice) =>
    choice.startsWith("--")
      ? call.switches[choice.slice(2)] || call.values[choice.slice(2)] !== undefined
      : call.operands.length > 0
  );
}

/**
 * Throws if more than one of the choices was given. A choice is a flag, or a word in capitals that
 * stands for the operands.
 */
export function atMostOne(call: Call, choices: string[]): void {
  const given = givenOf(call, choices);
  if (given.length > 1) throw usageError(`${given.join(" and ")} exclude each other`, "give one");
}

export function exactlyOne(call: Call, choices: string[]): void {
  atMostOne(call, choices);
  if (givenOf(call, choices).length > 0) return;
  const { name } = call.command;
  throw usageError(`"coord ${name}" needs ${choices.join(" or ")}`, `see "coord help ${name}"`);
}

/** A flag's number; undefined when the flag is absent. */
export function countFlag({ values }: Call, flag: string, most: number): number | undefined {
  const text = values[flag];
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw usageError(
    `--${flag}: "${shortened(text, 20)}" is out of range`,
    `write a whole number from 1 to ${most}`,
  );
}

/** Throws if `flag` was given without `other`. */
export function needs(call: Call, flag: string, other: string): void {
  if (givenOf(call, [flag]).length === 0 || givenOf(call, [other]).length > 0) return;
  throw usageError(`${flag} needs ${other}`, `add that, or leave ${flag} out`);
}
