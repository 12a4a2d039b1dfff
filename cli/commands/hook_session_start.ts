import { briefSession } from "../../agents/session_start.ts";
import { asCoordError } from "../../core/errors.ts";
import type { Call } from "../arguments/call.ts";
import { nameForAgents } from "../machine.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { complain, write } from "../terminal/output.ts";
import { actorOf, styleOf, workspaceOf } from "../workspace.ts";

/** Always exits 0: nothing about mail may fail an agent's start. */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput().catch(() => undefined);
    await briefSession(workspaceOf(call), actorOf(call, input?.cwd ?? "/"), {
      summaryOnly: call.switches["summary-only"] ?? false,
      program: styleOf(call, nameForAgents()).program,
      alerts: call.problems.map(({ message }) => `The hook's command is wrong: ${message}.`),
      write,
    });
  } catch (thrown) {
    complain(asCoordError(thrown));
  }
}
