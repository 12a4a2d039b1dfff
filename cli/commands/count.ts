import { EXIT } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { count } from "../../count/count.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { rootPlace } from "../places.ts";
import { print, printComplaint, printJson, printToStderr } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";

export function run(call: Call): Exit {
  // A stray argument is only a warning, in the exact words of the older coord-count.sh.
  // Hooks run this command, and it must not fail an agent's start.
  printToStderr(
    call.strays.map((stray) => `coord-count: unknown argument: ${inert(stray)} (ignored)`),
  );
  if (call.unfinished) {
    printToStderr([`coord-count: ${call.unfinished} requires a value`]);
    return EXIT.usage;
  }
  const root = rootPlace(call).path;
  using reading = progress("Counting mailboxes");
  const result = count(root, {
    now: Date.now(),
    exclude: call.values.exclude,
    onProgress: reading.onProgress,
    threads: true,
  });
  for (const { path, reason, remedy = "", dead_link } of result.uncounted) {
    // coord-count.sh says nothing about a broken symbolic link to a message, and programs may rely
    // on that.
    if (path.endsWith(".md") && dead_link && !Deno.stderr.isTerminal()) continue;
    printComplaint({ problem: `${path}: ${reason} (not counted, not zero)`, remedy });
  }
  if (call.switches.json) return printJson({ version: 1, root, ...result });
  print(
    result.mailboxes.map(({ name, pending, debt, claimed, oldest_days }) =>
      [inert(name), pending, debt, claimed ? "-" : oldest_days ?? "?"].join("\t")
    ),
  );
}
