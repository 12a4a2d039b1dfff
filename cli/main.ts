import { asCoordError, EXIT, usageError } from "../core/errors.ts";
import { giveUpLocks, lockEvents, whenUnlocked } from "../core/holding.ts";
import { block } from "../core/streams.ts";
import type { Call, CommandModule, Exit } from "./arguments/call.ts";
import { parseCall } from "./arguments/parse.ts";
import { agentMarker, replaceZoneFileWithName } from "./environment.ts";
import { loadLate } from "./load_late.ts";
import { processHolding } from "./lock_holder.ts";
import {
  beginPaging,
  ClosedPipe,
  printComplaint,
  printFinalError,
  printToStderr,
} from "./terminal/output.ts";

export type { CommandModules } from "./registry.ts";

/**
 * Handles signals in JavaScript, so that one ends the command only at an `await`. No `await` lies
 * between a change and its log entry, so a signal cannot separate the two.
 */
function deferSignals(): void {
  // Under nohup, stderr is not a terminal, and SIGHUP must stay ignored.
  const hangUp = Deno.stderr.isTerminal() ? ["SIGHUP" as const] : [];
  for (const signal of ["SIGINT", "SIGTERM", ...hangUp] as const) {
    Deno.addSignalListener(signal, function end(): void {
      Deno.removeSignalListener(signal, end);
      giveUpLocks();
      printToStderr(["coord: interrupted; what was done stands, and nothing is half done"]);
      // The process dies of the signal itself, so that a shell loop around it stops too.
      Deno.kill(Deno.pid, signal);
      // The signal is delivered on another thread. This thread blocks, so that no new change begins
      // meanwhile.
      block(1000);
      Deno.exit(EXIT.interrupted);
    });
  }
}

/** Delays Ctrl-Z until the command holds no lock, so that a stopped command cannot block others. */
function deferStops(): void {
  let isWanted = false;
  Deno.addSignalListener("SIGCONT", () => isWanted = false);
  Deno.addSignalListener("SIGTSTP", () => {
    isWanted = true;
    whenUnlocked(() => isWanted && Deno.kill(Deno.pid, "SIGSTOP"));
  });
  lockEvents.beforeTaking = undefined;
}

// The commands that skip the check for an agent in a repository without a mailbox. They show no
// mail, or make that check themselves.
const WITHOUT_MAIL = /^(hook|mcp|setup|help|version|count|prompt|complet|config|schedule|demo)/;

/**
 * Runs a command. In an agent's shell, long output is split into pages that its client will not
 * cut. JSON and other output for programs stay whole.
 */
async function paged(call: Call, run: CommandModule[string]): Promise<Exit> {
  const { command, switches, values: { page } } = call;
  if (page !== undefined && !/^[1-9]\d{0,5}$/.test(page)) {
    throw usageError(`--page: "${page}" is no page's number`, "write 1 or more");
  }
  if ((!agentMarker() && !page) || switches.json || command.isForPrograms) return await run(call);
  // A command that changes mail cannot be run again for its next page.
  const next = (page: number): string =>
    command.acts
      ? `The rest is left out; "coord show ID" prints a message in pages.`
      : `For the next, run the same with --page ${page}.`;
  using _paging = beginPaging(page ? Number(page) : undefined, next);
  return await run(call);
}

let call: Call | undefined;
try {
  replaceZoneFileWithName();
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
  // Triage reads Ctrl-Z as a key, and handles it only between two actions.
  if (command.name !== "triage" && command.name !== "review") {
    lockEvents.beforeTaking = deferStops;
    lockEvents.onLongWait = (problem) => printComplaint({ problem, remedy: "" });
  }
  Deno.exit(await paged(call, run) ?? EXIT.ok);
} catch (thrown) {
  if (thrown instanceof ClosedPipe) Deno.exit(EXIT.closedPipe);
  const error = asCoordError(thrown);
  printFinalError(error, call);
  Deno.exit(error.exitCode);
}
