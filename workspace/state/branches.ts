// The branches that a person has chosen with "coord init --branch". They lie in the state, since
// any agent can write to a repository's own settings.

import type { Workspace } from "../workspace.ts";
import { lockQueue, openState } from "./open_state.ts";
import { areStrings, readRecord, writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";

/** Branch names by mailbox. */
export function readBranches(state: string): Map<string, string> {
  const record = readRecord<Record<string, string>>(statePaths(state).branches, {
    isValid: (branches) => areStrings(...Object.values(branches)),
    remedy: `remove it, and run "coord init --branch NAME" again`,
  });
  return new Map(Object.entries(record ?? {}));
}

/**
 * Sets the branch that a mailbox's drafts read and its work must land in. Without a branch, coord
 * picks the repository's default branch again.
 */
export async function writeBranch(
  { state, root }: Workspace,
  mailbox: string,
  branch?: string,
): Promise<void> {
  openState(state, root);
  using _lock = await lockQueue(state);
  writeRecord(statePaths(state).branches, {
    ...Object.fromEntries(readBranches(state)),
    [mailbox]: branch,
  });
}
