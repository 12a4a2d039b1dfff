import { probableMailbox } from "../mail/who/identify.ts";
import { recordActs } from "../state/log.ts";
import type { Workspace } from "../state/workspace.ts";
import type { GuardedAct } from "./guard.ts";

/** Records what an agent was denied, or else that it is about to send. Never the command's text. */
export function recordAttempt(
  workspace: Workspace,
  folder: string,
  denied: GuardedAct | undefined,
): void {
  recordActs(workspace, [{
    event: denied ? "denied" : "agent-send",
    from: probableMailbox(workspace, { folder }),
    reason: denied && `an agent tried to ${denied}`,
  }]);
}
