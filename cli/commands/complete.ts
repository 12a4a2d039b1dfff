import { inert } from "../../core/escape.ts";
import type { Call } from "../arguments/call.ts";
import { completionsOf } from "../arguments/completions.ts";
import { workspaceOf } from "../from_call.ts";
import { print } from "../terminal/output.ts";

export function run(call: Call): void {
  const [kind, prefix = ""] = call.operands;
  print(completionsOf(workspaceOf(call), kind, prefix).map((offer) => offer.map(inert).join("\t")));
}
