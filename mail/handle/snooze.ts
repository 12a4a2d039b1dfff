import { usageError } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { isoTime } from "../../core/time.ts";
import { byId } from "../../mailbox/id.ts";
import { isOwed, type Message, relativePath } from "../../mailbox/message.ts";
import { recordActs } from "../../state/log.ts";
import { lockQueue, openState } from "../../state/open_state.ts";
import { readSnoozes, type Snooze, writeSnoozes } from "../../state/snoozes.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { notACopy, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents } from "../who/rights.ts";

export interface SnoozeRequest {
  references: string[];
  /** When they return, in milliseconds since the epoch. Without it, they return now. */
  until?: number;
}

/** Puts questions off, or brings them back. They stay owed. Returns those that it changed. */
export async function snooze(
  workspace: Workspace,
  actor: Actor | undefined,
  { references, until }: SnoozeRequest,
): Promise<Message[]> {
  refuseAgents(workspace, "snooze");
  const { root, state, clock } = workspace;
  const found = resolveAddressed(workspace, references, actor).map(notACopy);
  const messages = byId(found);
  for (const [id, message] of messages) {
    if (until === undefined || isOwed(message)) continue;
    const why = message.folder === "archive" ? "was handled already" : "expects no reply";
    throw usageError(`${id} ${why}`, "only a question that is owed can be snoozed");
  }
  openState(state, root);
  using _lock = await lockQueue(state);
  const before = readSnoozes(state);
  const isOver = ({ until, path }: Snooze): boolean =>
    Date.parse(until) <= clock() && !statTarget(`${root}/${path}`);
  const kept = before.filter((entry) => !messages.has(entry.message) && !isOver(entry));
  const added = until === undefined ? [] : [...messages].map(([id, message]) => (
    { message: id, until: isoTime(until), path: relativePath(message) }
  ));
  writeSnoozes(state, [...kept, ...added]);
  const snoozed = new Set(before.map(({ message }) => message));
  const changed = [...messages].filter(([id]) => until !== undefined || snoozed.has(id));
  recordActs(
    workspace,
    changed.map(([id, { mailbox }]) => ({
      event: until === undefined ? "unsnoozed" : "snoozed",
      message: id,
      to: mailbox,
      reason: until === undefined ? undefined : `until ${isoTime(until)}`,
    })),
  );
  return changed.map(([, message]) => message);
}
