import { chosen } from "../../core/words.ts";
import type { Call } from "../call.ts";
import { COMPLETIONS } from "../completions.ts";
import { write } from "../output.ts";

export function run({ operands }: Call): void {
  write(chosen(operands[0], COMPLETIONS, "shell")());
}
