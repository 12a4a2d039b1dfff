import { inert } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import { chooseByName } from "../../core/nearest.ts";
import type { Call } from "../arguments/call.ts";
import { completionsOf } from "../arguments/completions.ts";
import { print, write } from "../terminal/output.ts";
import { COMPLETION_SCRIPTS } from "../views/completion_scripts.ts";
import { rcBlock } from "../views/rc_block.ts";

export function run({ operands }: Call): void {
  const script = chooseByName(operands[0], COMPLETION_SCRIPTS, "shell");
  // The script gets a blank line and a comment above it, unless it is zsh's and starts a file:
  // "#compdef" must be that file's first line.
  const mayFollowText = operands[0] !== "zsh" || statTarget("/dev/stdout")?.size;
  write(mayFollowText ? rcBlock(script) : script);
}

export function runComplete(call: Call): void {
  print(completionsOf(call).map((offer) => offer.map(inert).join("\t")));
}
