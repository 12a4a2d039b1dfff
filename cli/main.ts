import { asCoordError, EXIT } from "../core/errors.ts";
import type { Call, Command, CommandModule } from "./arguments/call.ts";
import { parseCall } from "./arguments/parse.ts";
import { ClosedPipe, complain } from "./terminal/output.ts";

export type { CommandModules } from "./registry.ts";

/** Deno reads every literal import() and all behind it at each start; a computed one costs nothing. */
function load({ name }: Command): Promise<CommandModule> {
  const file = name.replace(/[ -]/g, "_") + import.meta.url.slice(-".ts".length);
  return import(import.meta.url.replace(/[^/]*$/, `commands/${file}`));
}

let call: Call | undefined;
try {
  call = await parseCall(Deno.args);
  const { command, problems } = call;
  if (problems.length > 0 && !command.ownsUsageErrors) throw problems[0];
  const { run } = await load(command);
  Deno.exit(await run(call) ?? EXIT.ok);
} catch (thrown) {
  if (thrown instanceof ClosedPipe) Deno.exit(EXIT.closedPipe);
  const error = asCoordError(thrown);
  complain(error, call);
  Deno.exit(error.exitCode);
}
