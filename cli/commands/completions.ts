import { chosen } from "../../core/nearest.ts";
import type { Call } from "../arguments/call.ts";
import { write } from "../terminal/output.ts";
import { COMPLETIONS } from "../views/completion_scripts.ts";

export function run({ operands }: Call): void {
  write(chosen(operands[0], COMPLETIONS, "shell")());
}
