import type { DeniedAct } from "../../agents/hooks/guard.ts";
import { probableMailbox } from "../../mail/who/identify.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";

// This file is loaded late, since the guard denies few tool calls.

/** Logs that an agent was denied something. The command's text is never logged. */
export function recordAttempt(call: Call, folder: string, denied: DeniedAct): void {
  const workspace = workspaceOf(call);
  recordDone(workspace, "it was denied", [{
    event: "denied",
    from: probableMailbox(workspace, { folder }),
    reason: `an agent tried to ${denied.replace(/^(drafts|mailbox) /, "")}`,
  }]);
}
