import { briefSession, type SessionRequest } from "../../agents/session_start.ts";
import { asCoordError } from "../../core/errors.ts";
import type { Workspace } from "../../state/workspace.ts";
import { agentCommandOf } from "../arguments/agent_command.ts";
import type { Call } from "../arguments/call.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { loadLate } from "../load_late.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { complain, write } from "../terminal/output.ts";

/** What only a hook with a host needs. One that is not known still gets no text from mail. */
async function forHost(
  host: string,
  workspace: Workspace,
  session: string,
): Promise<Pick<SessionRequest, "host" | "remember">> {
  const [{ HOSTS }, { beginSession }] = await Promise.all([
    loadLate<typeof import("../../agents/hosts/known_hosts.ts")>("agents/hosts/known_hosts"),
    loadLate<typeof import("../../agents/sessions.ts")>("agents/sessions"),
  ]);
  return {
    host: Object.hasOwn(HOSTS, host) ? HOSTS[host] : HOSTS.codex,
    remember: (told) => beginSession(workspace, session, told),
  };
}

/** Always exits 0: nothing about mail may fail an agent's start. */
export async function run(call: Call): Promise<void> {
  try {
    // Another thread reads the input meanwhile.
    const reading = readHookInput().catch(() => undefined);
    const command = agentCommandOf(call);
    const input = await reading;
    const workspace = workspaceOf(call);
    const { host } = call.values;
    await briefSession(workspace, actorOf(call, input?.cwd ?? "/"), {
      summaryOnly: call.switches["summary-only"] ?? false,
      command,
      ...host !== undefined && await forHost(host, workspace, input?.session ?? ""),
      alerts: call.problems.map(({ message }) => `The hook's command is wrong: ${message}.`),
      write,
      loadLiveness: () => loadLate("sweeper/liveness"),
    });
  } catch (thrown) {
    complain(asCoordError(thrown));
  }
}
