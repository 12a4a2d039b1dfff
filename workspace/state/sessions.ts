import { listIfPresent, makeFolder, removeIfPresent, statTarget } from "../../core/files.ts";
import { lockBriefly } from "../../core/lock.ts";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../workspace.ts";
import { openState } from "./open_state.ts";
import { writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";
import { sessionPath, type Told } from "./told.ts";

const KEEP_SESSIONS = 30 * DAY;

export function lockSessions({ state, root }: Workspace): Disposable {
  openState(state, root);
  makeFolder(statePaths(state).sessions, 0o700);
  return lockBriefly(statePaths(state).sessions);
}

/** Records what a session was told at its start, and forgets the sessions of long ago. */
export function beginSession(workspace: Workspace, session: string, told: Told): void {
  using _lock = lockSessions(workspace);
  const { sessions } = statePaths(workspace.state);
  for (const { name } of listIfPresent(sessions)) {
    const written = statTarget(`${sessions}/${name}`)?.mtime?.getTime() ?? Infinity;
    if (workspace.clock() - written > KEEP_SESSIONS) removeIfPresent(`${sessions}/${name}`);
  }
  writeRecord(sessionPath(workspace.state, session), told);
}
