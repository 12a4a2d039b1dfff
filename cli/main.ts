import { asCoordError, EXIT, usageError } from "../core/errors.ts";
import { parseCall } from "./arguments.ts";
import { ClosedPipe, warn } from "./output.ts";

async function main(args: string[]): Promise<number> {
  const call = await parseCall(args);
  const { command, problems } = call;
  if (problems.length > 0 && !command.ownsUsageErrors) throw usageError(problems[0]);
  const { run } = await command.load();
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
