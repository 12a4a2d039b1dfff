import type { GuardedAct } from "../agents/guard.ts";
import { isoTime } from "../core/time.ts";
import { findRepository } from "../mailbox/repository.ts";
import { audit } from "../state/audit.ts";
import { openState } from "../state/folder.ts";
import type { Call } from "./arguments/call.ts";
import { namedWorkspace } from "./workspace.ts";

/** Records what an agent was denied, or else that it is about to send. Never the command's text. */
export function recordAct(call: Call, cwd: string, denied: GuardedAct | undefined): void {
  const { root, state } = namedWorkspace(call);
  openState(state, root);
  audit(state, [{
    at: isoTime(Date.now()),
    event: denied ? "denied" : "agent-send",
    from: findRepository(root, cwd)?.name,
    reason: denied && `an agent tried to ${denied}`,
  }]);
}
