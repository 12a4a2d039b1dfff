import { isoTime } from "../core/time.ts";
import type { Deed } from "../hooks/pre_tool_use.ts";
import { findRepository } from "../mailbox/identity.ts";
import { audit } from "../state/audit.ts";
import { openState } from "../state/folder.ts";
import type { Call } from "./call.ts";
import { namedWorkspace } from "./workspace.ts";

/** Records what an agent was denied, or else that it is about to send. Never the command's text. */
export function recordDeed(call: Call, cwd: string, denied: Deed | undefined): void {
  const { root, state } = namedWorkspace(call);
  openState(state, root);
  audit(state, [{
    at: isoTime(Date.now()),
    event: denied ? "denied" : "agent-send",
    from: findRepository(root, cwd)?.name,
    reason: denied && `an agent tried to ${denied}`,
  }]);
}
