import { mayHaveNews, readTold } from "../../agents/told.ts";
import { asCoordError } from "../../core/errors.ts";
import type { Call } from "../arguments/call.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { loadLate } from "../load_late.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { complain, write } from "../terminal/output.ts";

/** Always exits 0: nothing about mail may fail an agent's turn. */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput();
    // A subagent shares the session's id, and would use up news that the main agent never sees.
    if (input.agent_id !== undefined) return;
    const workspace = workspaceOf(call);
    const event = String(input.hook_event_name ?? "UserPromptSubmit");
    const told = readTold(workspace.state, input.session);
    // A session's folder can become a repository. That is checked at prompts, not at tool calls.
    const looksAgain = told?.mailbox === null && !event.includes("Tool");
    if (!looksAgain && !mayHaveNews(workspace.root, told)) return;
    const [{ tellNews }, { agentCommandOf }] = await Promise.all([
      loadLate<typeof import("../../agents/news.ts")>("agents/news"),
      loadLate<typeof import("../arguments/agent_command.ts")>("cli/arguments/agent_command"),
    ]);
    write(tellNews(workspace, actorOf(call, input.cwd), {
      session: input.session,
      event,
      appeared: event === "FileChanged" ? String(input.file_path) : undefined,
      command: agentCommandOf(call),
    }));
  } catch (thrown) {
    complain(asCoordError(thrown));
  }
}
