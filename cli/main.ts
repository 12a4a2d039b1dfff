import { asCoordError, EXIT, usageError } from "../core/errors.ts";
import { giveUpLocks, lockEvents, whenUnlocked } from "../core/holding.ts";
import { block } from "../core/streams.ts";
import type { Call, CommandModule, Exit } from "./arguments/call.ts";
import { parseCall } from "./arguments/parse.ts";
import { agentMarker, nameZoneFile } from "./environment.ts";
import { loadLate } from "./load_late.ts";
import { processHolding } from "./lock_holder.ts";
import { beginPaging, ClosedPipe, complain, complainLast, printAside } from "./terminal/output.ts";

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
      Deno.removeSignalListener(signal, end);
      giveUpLocks();
      printAside(["coord: interrupted; what was done stands, and nothing is half done"]);
      // By the signal itself, so that a shell's loop stops too.
      Deno.kill(Deno.pid, signal);
      // That takes effect on another thread. No new act may begin meanwhile.
      block(1000);
      Deno.exit(EXIT.interrupted);
    });
  }
}

/** Lets Ctrl-Z stop a command only once it has given up its locks. */
function deferStops(): void {
  let isWanted = false;
  Deno.addSignalListener("SIGCONT", () => isWanted = false);
  Deno.addSignalListener("SIGTSTP", () => {
    isWanted = true;
    whenUnlocked(() => isWanted && Deno.kill(Deno.pid, "SIGSTOP"));
  });
  lockEvents.beforeTaking = undefined;
}

// The hooks and the MCP server judge a repository by themselves.
const WITHOUT_MAIL = /^(hook|mcp|setup|help|version|count|prompt|complet|config|schedule|demo)/;

/** An agent gets no more than its host passes on. JSON and what programs read stay whole. */
async function paged(call: Call, run: CommandModule[string]): Promise<Exit> {
  const { command, switches, values: { page } } = call;
  if (page !== undefined && !/^[1-9]\d{0,5}$/.test(page)) {
    throw usageError(`--page: "${page}" is no page's number`, "write 1 or more");
  }
  if ((!agentMarker() && !page) || switches.json || command.isForPrograms) return await run(call);
  // Running an act again would do it twice.
  const next = (page: number): string =>
    command.acts
      ? `The rest is left out; "coord show ID" prints a message in pages.`
      : `For the next, run the same with --page ${page}.`;
  using _paging = beginPaging(page ? Number(page) : undefined, next);
  return await run(call);
}

let call: Call | undefined;
try {
  nameZoneFile();
  call = parseCall(Deno.args);
  const { command, problems } = call;
  if (problems.length > 0 && !command.ownsUsageErrors) throw problems[0];
  const [file, member = "run"] = (command.code ?? command.name).split(" ");
  const run = (await loadLate<CommandModule>(`commands/${file}`))[member];
  if (agentMarker() && !WITHOUT_MAIL.test(command.name)) {
    (await loadLate<typeof import("./late/strangers.ts")>("late/strangers")).admitAgent(call);
  }
  if (command.acts) deferSignals();
  lockEvents.holderOf = processHolding;
  // The screen has Ctrl-Z as a key, which it takes only between two acts.
  if (command.name !== "triage" && command.name !== "review") {
    lockEvents.beforeTaking = deferStops;
    lockEvents.onLongWait = (problem) => complain({ problem, remedy: "" });
  }
  Deno.exit(await paged(call, run) ?? EXIT.ok);
} catch (thrown) {
  if (thrown instanceof ClosedPipe) Deno.exit(EXIT.closedPipe);
  const error = asCoordError(thrown);
  complainLast(error, call);
  Deno.exit(error.exitCode);
}
