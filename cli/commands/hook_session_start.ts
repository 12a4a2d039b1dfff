import type { Host } from "../../agents/hosts/host.ts";
import { briefSession } from "../../agents/session_start.ts";
import { asCoordError } from "../../core/errors.ts";
import { agentCommandOf } from "../arguments/agent_command.ts";
import type { Call } from "../arguments/call.ts";
import { loadLate } from "../environment.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { complain, write } from "../terminal/output.ts";
import { actorOf, workspaceOf } from "../workspace.ts";

/** A host that is not known still gets no text from mail. */
async function hostOf({ values: { host } }: Call): Promise<Host | undefined> {
  if (host === undefined) return undefined;
  const { HOSTS } = await loadLate<typeof import("../../agents/hosts/known_hosts.ts")>(
    "agents/hosts/known_hosts",
  );
  return Object.hasOwn(HOSTS, host) ? HOSTS[host] : HOSTS.codex;
}

/** Always exits 0: nothing about mail may fail an agent's start. */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput().catch(() => undefined);
    await briefSession(workspaceOf(call), actorOf(call, input?.cwd ?? "/"), {
      summaryOnly: call.switches["summary-only"] ?? false,
      command: agentCommandOf(call),
      host: await hostOf(call),
      session: input?.session ?? "",
      alerts: call.problems.map(({ message }) => `The hook's command is wrong: ${message}.`),
      write,
      loadLiveness: () => loadLate("sweeper/liveness"),
    });
  } catch (thrown) {
    complain(asCoordError(thrown));
  }
}
