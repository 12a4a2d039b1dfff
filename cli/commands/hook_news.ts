import { asCoordError } from "../../core/errors.ts";
import { mayHaveNews, readTold, sessionPath } from "../../workspace/state/told.ts";
import type { Call } from "../arguments/call.ts";
import { loadLate } from "../load_late.ts";
import { PLACES } from "../places.ts";
import { readHookInput } from "../terminal/hook_input.ts";
import { printComplaint } from "../terminal/output.ts";

/**
 * The hook that tells a running session of new mail. It always exits 0, since a fault in the mail
 * must not fail an agent's turn.
 */
export async function run(call: Call): Promise<void> {
  try {
    const input = await readHookInput();
    // A subagent has the same session id as its main agent. If it were told the news, the main
    // agent never would be.
    if (input.agent_id !== undefined) return;
    const event = String(input.hook_event_name ?? "UserPromptSubmit");
    const places = { root: PLACES.root(call).path, state: PLACES.state(call).path };
    const told = readTold(sessionPath(places.state, input.session));
    // A session without a mailbox is checked again at each prompt, though not at each tool call,
    // since its folder can become a repository.
    const looksAgain = told?.mailbox === null && !event.includes("Tool");
    if (!looksAgain && !mayHaveNews(places, told)) return;
    const { printNews } = await loadLate<typeof import("../late/news.ts")>("late/news");
    await printNews(call, input, event);
  } catch (thrown) {
    printComplaint(asCoordError(thrown));
  }
}
