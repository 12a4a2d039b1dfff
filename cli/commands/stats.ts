import { EXIT } from "../../core/errors.ts";
import { workspaceStats } from "../../count/stats.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { printJson } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { printStats } from "../views/stats_view.ts";

export function run(call: Call): number {
  using reading = progress("Reading mailboxes");
  const figures = workspaceStats(workspaceOf(call), reading);
  if (call.switches.json) printJson({ version: 1, ...figures });
  else printStats(figures);
  return figures.complete ? EXIT.ok : EXIT.partial;
}
