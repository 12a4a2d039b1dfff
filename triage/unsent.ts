// Replies that a person has typed and not sent. They are kept in the state, so that nothing loses them.
import { replaceFile } from "../core/atomic.ts";
import { attempt, attemptRead } from "../core/errors.ts";
import { makeFolder, readTextIfPresent, removeIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { openState } from "../state/open_state.ts";
import { statePaths } from "../state/state_paths.ts";
import type { Workspace } from "../state/workspace.ts";

export function unsentPath({ state }: Workspace, id: string): string {
  return `${statePaths(state).unsent}/${id}.md`;
}

export function readUnsent(workspace: Workspace, id: string): string {
  const path = unsentPath(workspace, id);
  return attemptRead(path, () => readTextIfPresent(path)) ?? "";
}

/** Returns the file, which an editor can open. */
export function keepUnsent(workspace: Workspace, id: string, text: string): string {
  const path = unsentPath(workspace, id);
  openState(workspace.state, workspace.root);
  makeFolder(parentOf(path), 0o700);
  replaceFile(path, text, { mode: 0o600 });
  return path;
}

export function dropUnsent(workspace: Workspace, id: string): void {
  const path = unsentPath(workspace, id);
  attempt(`remove ${path}`, () => removeIfPresent(path));
}
