import { refuseStrangers } from "../../mail/who/strangers.ts";
import type { Call } from "../arguments/call.ts";
import { workingFolder, workspaceOf } from "../from_call.ts";

// Throws if an agent runs coord in a repository that is not one of the person's. Only an agent's
// commands load this file.

export function admitAgent(call: Call): void {
  refuseStrangers(workspaceOf(call), workingFolder());
}
