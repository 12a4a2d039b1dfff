import { asCoordError, EXIT } from "../core/errors.ts";
import { block } from "../core/streams.ts";
import type { Call, CommandModule } from "./arguments/call.ts";
import { parseCall } from "./arguments/parse.ts";
import { loadLate } from "./load_late.ts";
import { ClosedPipe, complain, printAside } from "./terminal/output.ts";

export type { CommandModules } from "./registry.ts";

/**
 * Lets a signal end a command only where it awaits. No await lies between an act and its line in the
 * log, so it cannot part them.
 */
function deferSignals(): void {
  // Under nohup stderr is no terminal, and a hang-up must stay ignored.
  const hangUp = Deno.stderr.isTerminal() ? ["SIGHUP" as const] : [];
  for (const signal of ["SIGINT", "SIGTERM", ...hangUp] as const) {
    Deno.addSignalListener(signal, function end(): void {
      printAside(["coord: interrupted; what was done stands, and nothing is half done"]);
      // By the signal itself, so that a shell's loop stops too.
      Deno.removeSignalListener(signal, end);
      Deno.kill(Deno.pid, signal);
      // That takes effect on another thread. No new act may begin meanwhile.
      block(1000);
      Deno.exit(EXIT.interrupted);
    });
  }
}

let call: Call | undefined;
try {
  call = await parseCall(Deno.args);
  const { command, problems } = call;
  if (problems.length > 0 && !command.ownsUsageErrors) throw problems[0];
  const { run } = await loadLate<CommandModule>(
    `commands/${command.name.replaceAll(" ", "_").replaceAll("-", "_")}`,
  );
  if (command.acts) deferSignals();
  Deno.exit(await run(call) ?? EXIT.ok);
} catch (thrown) {
  if (thrown instanceof ClosedPipe) Deno.exit(EXIT.closedPipe);
  const error = asCoordError(thrown);
  complain(error, call);
  Deno.exit(error.exitCode);
}
