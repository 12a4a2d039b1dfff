// Work has one owner: the worktree whose agent has claimed it.

import { type CoordError, failure } from "../../core/errors.ts";
import { inertJson } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import { firstCharacters } from "../../core/words.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Thread } from "../../questions/thread.ts";
import { gitIfAny } from "../../workspace/git/command.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "./actor.ts";

/** The worktree that has a request, for as long as that worktree exists. */
export function ownerOf(thread: Thread | undefined): string | undefined {
  return thread?.owner !== undefined && exists(`${thread.owner}/.git`) ? thread.owner : undefined;
}

/**
 * A worktree's name for coord's own words. It is quoted, since whoever made the folder chose it.
 */
export function worktreeName(top: string): string {
  return inertJson(firstCharacters(baseName(top), 40));
}

function takenError({ request }: Thread, owner: string): CoordError {
  return failure(
    `${messageId(request)} was taken by the agent in the worktree ${worktreeName(owner)}`,
    "leave it to that agent, or ask the user to return it",
  );
}

/** Throws if a worktree other than the actor's has the request. */
export function refuseIfTaken(workspace: Workspace, { folder }: Actor, thread: Thread): void {
  const owner = ownerOf(thread);
  if (owner !== undefined && owner !== gitIfAny(workspace, folder)?.top) {
    throw takenError(thread, owner);
  }
}

/** An agent may not end or return another worktree's work. The person always may. */
export function requireOwnWork(workspace: Workspace, actor: Actor, thread: Thread): void {
  if (workspace.agentMarker !== undefined) refuseIfTaken(workspace, actor, thread);
}
