import { appendToSandboxTrail } from "../mailbox/write/sandbox_trail.ts";
import { type AuditEntry, recordActs } from "../state/audit.ts";
import type { Workspace } from "../state/workspace.ts";

/** Records what was done to mail. A sandbox may open the root to an agent, but never the state. */
export function recordMoves(workspace: Workspace, acts: Omit<AuditEntry, "at">[]): void {
  const inRoot = (entries: AuditEntry[]): void => appendToSandboxTrail(workspace.root, entries);
  recordActs(workspace, acts, workspace.inAgent ? inRoot : undefined);
}
