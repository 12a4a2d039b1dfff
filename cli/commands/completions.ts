import { statTarget } from "../../core/files.ts";
import { chosen } from "../../core/nearest.ts";
import type { Call } from "../arguments/call.ts";
import { write } from "../terminal/output.ts";
import { COMPLETIONS } from "../views/completion_scripts.ts";
import { rcBlock } from "../views/rc_block.ts";

export function run({ operands }: Call): void {
  const script = chosen(operands[0], COMPLETIONS, "shell")();
  // zsh's "#compdef" must be the first line of a file of its own.
  const mayFollowText = operands[0] !== "zsh" || statTarget("/dev/stdout")?.size;
  write(mayFollowText ? rcBlock(script) : script);
}
