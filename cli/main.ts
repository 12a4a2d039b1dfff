import { asCoordError, EXIT, usageError } from "../core/errors.ts";
import type { Call, Command, Exit } from "./arguments/call.ts";
import { parseCall } from "./arguments/parse.ts";
import { ClosedPipe, warn } from "./terminal/output.ts";

/** Deno reads every literal import() and all behind it at each start; a computed one costs nothing. */
function load({ name }: Command): Promise<{ run(call: Call): Exit | Promise<Exit> }> {
  const file = name.replace(/[ -]/g, "_") + import.meta.url.slice(-".ts".length);
  return import(new URL(file, new URL("commands/", import.meta.url)).href);
}

async function main(args: string[]): Promise<number> {
  const call = await parseCall(args);
  const { command, problems } = call;
  if (problems.length > 0 && !command.ownsUsageErrors) throw usageError(problems[0]);
  const { run } = await load(command);
  return await run(call) ?? EXIT.ok;
}

try {
  Deno.exit(await main(Deno.args));
} catch (thrown) {
  if (thrown instanceof ClosedPipe) Deno.exit(EXIT.closedPipe);
  const { message, exitCode } = asCoordError(thrown);
  warn(message);
  Deno.exit(exitCode);
}
