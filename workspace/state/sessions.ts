import {
  listIfPresent,
  makeFolder,
  namesIn,
  removeIfPresent,
  statTarget,
} from "../../core/files.ts";
import { lockBriefly } from "../../core/lock.ts";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../workspace.ts";
import { openState } from "./open_state.ts";
import { writeRecord } from "./record.ts";
import { statePaths } from "./state_paths.ts";
import { readTold, type Resumable, sessionPath, type Told } from "./told.ts";

const KEEP_SESSIONS = 30 * DAY;

export function lockSessions({ state, root }: Workspace): Disposable {
  openState(state, root);
  makeFolder(statePaths(state).sessions, 0o700);
  return lockBriefly(statePaths(state).sessions);
}

/**
 * Records what a session was told at its start, and deletes the records of sessions that have been
 * idle for 30 days.
 */
export function beginSession(workspace: Workspace, session: string, told: Told): void {
  using _lock = lockSessions(workspace);
  const { sessions } = statePaths(workspace.state);
  for (const { name } of listIfPresent(sessions)) {
    const written = statTarget(`${sessions}/${name}`)?.mtime?.getTime() ?? Infinity;
    if (workspace.clock() - written > KEEP_SESSIONS) removeIfPresent(`${sessions}/${name}`);
  }
  const path = sessionPath(workspace.state, session);
  // A client runs this hook again when it resumes or compacts a session.
  writeRecord(path, { ...told, session: readTold(path)?.session ?? told.session });
}

/** The recorded sessions of a mailbox, the latest first. */
export function sessionsOf(state: string, mailbox: string): Resumable[] {
  const { sessions } = statePaths(state);
  return namesIn(sessions).flatMap((name) => readTold(`${sessions}/${name}`) ?? [])
    .flatMap((told) => told.mailbox === mailbox && told.session || [])
    .sort((a, b) => b.began - a.began);
}
