import { asCoordError } from "../../core/errors.ts";
import { mayHaveNews, readTold, sessionPath } from "../../workspace/state/told.ts";
import type { Call } from "../arguments/call.ts";
import { loadLate } from "../load_late.ts";
import { PLACES } from "../places.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { complain } from "../terminal/output.ts";

/** Always exits 0: nothing about mail may fail an agent's turn. */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput();
    // A subagent shares the session's id, and would use up news that the main agent never sees.
    if (input.agent_id !== undefined) return;
    const event = String(input.hook_event_name ?? "UserPromptSubmit");
    const places = { root: PLACES.root(call).path, state: PLACES.state(call).path };
    const told = readTold(sessionPath(places.state, input.session));
    // A session's folder can become a repository. That is checked at prompts, not at tool calls.
    const looksAgain = told?.mailbox === null && !event.includes("Tool");
    if (!looksAgain && !mayHaveNews(places, told)) return;
    const { printNews } = await loadLate<typeof import("../late/news.ts")>("late/news");
    await printNews(call, input, event);
  } catch (thrown) {
    complain(asCoordError(thrown));
  }
}
