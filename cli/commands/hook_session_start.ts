import { briefSession } from "../../agents/hooks/session_start.ts";
import { clientNamed } from "../../core/clients.ts";
import { asCoordError } from "../../core/errors.ts";
import { notifyOfPersonsMail } from "../../sweeper/notify.ts";
import { beginSession } from "../../workspace/state/sessions.ts";
import { personsFiles } from "../../workspace/state/told.ts";
import type { Call } from "../arguments/call.ts";
import { childEnvironment } from "../environment.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { agentCommandOf } from "../machine.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { printComplaint, write } from "../terminal/output.ts";

/**
 * The hook that briefs a new session. It always exits 0, since a fault in the mail must not fail an
 * agent's start.
 */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput().catch(() => undefined);
    const workspace = workspaceOf(call);
    const { session: id = "", cwd = "/" } = input ?? {};
    const session = {
      id,
      cwd,
      client: call.values.host ?? "claude",
      began: workspace.clock(),
      ids: [],
    };
    await briefSession(workspace, actorOf(call, cwd), {
      summaryOnly: call.switches["summary-only"] ?? false,
      command: agentCommandOf(call),
      host: clientNamed(call.values.host),
      remember: (told) => beginSession(workspace, id, { ...told, session }),
      alerts: call.problems.map(({ message }) => `The hook's command is wrong: ${message}.`),
      write,
    });
    if (personsFiles(workspace.root).length > 0) {
      await notifyOfPersonsMail(workspace, childEnvironment(), true);
    }
  } catch (thrown) {
    printComplaint(asCoordError(thrown));
  }
}
