import { asCoordError, EXIT } from "../core/errors.ts";
import type { Call, CommandModule } from "./arguments/call.ts";
import { parseCall } from "./arguments/parse.ts";
import { loadLate } from "./environment.ts";
import { ClosedPipe, complain } from "./terminal/output.ts";

export type { CommandModules } from "./registry.ts";

let call: Call | undefined;
try {
  call = await parseCall(Deno.args);
  const { command, problems } = call;
  if (problems.length > 0 && !command.ownsUsageErrors) throw problems[0];
  const { run } = await loadLate<CommandModule>(
    `cli/commands/${command.name.replace(/[ -]/g, "_")}`,
  );
  Deno.exit(await run(call) ?? EXIT.ok);
} catch (thrown) {
  if (thrown instanceof ClosedPipe) Deno.exit(EXIT.closedPipe);
  const error = asCoordError(thrown);
  complain(error, call);
  Deno.exit(error.exitCode);
}
