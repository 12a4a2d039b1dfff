import { tellNews } from "../../agents/hooks/news.ts";
import { clientNamed } from "../../core/clients.ts";
import { notifyOfPersonsMail } from "../../sweeper/notify.ts";
import { personsFiles } from "../../workspace/state/told.ts";
import type { Call } from "../arguments/call.ts";
import { childEnvironment } from "../environment.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { agentCommandOf } from "../machine.ts";
import type { HookInput } from "../terminal/hook_input.ts";
import { write } from "../terminal/output.ts";

// Prints the news hook's output. This file is loaded late, since most calls of that hook find
// nothing new.

export async function printNews(call: Call, input: HookInput, event: string): Promise<void> {
  const workspace = workspaceOf(call);
  const files = personsFiles(workspace.root);
  const isTold = files.length === 0 ||
    await notifyOfPersonsMail(workspace, childEnvironment(), true);
  write(tellNews(workspace, actorOf(call, input.cwd), {
    host: clientNamed(call.values.host),
    session: input.session,
    event,
    toolCall: JSON.stringify([input.tool_name, input.tool_input, input.tool_response]),
    notified: isTold ? files : [],
    appeared: event === "FileChanged" ? String(input.file_path) : undefined,
    command: agentCommandOf(call),
  }));
}
