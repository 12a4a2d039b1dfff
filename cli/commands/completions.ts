import type { Call } from "../call.ts";
import { COMPLETIONS } from "../completions.ts";
import { chosen } from "../flag_values.ts";
import { write } from "../output.ts";

export function run({ operands }: Call): void {
  write(chosen(operands[0], COMPLETIONS, "shell")());
}
