import { usageError } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { dayAndTime, isoTime } from "../../core/time.ts";
import { byId } from "../../mailbox/id.ts";
import { isFollowUp, isPending, type Message, relativePath } from "../../mailbox/message.ts";
import { idList } from "../../questions/recorded.ts";
import { hasEnded, isOwed } from "../../questions/status.ts";
import { endingClause } from "../../questions/wording.ts";
import { lockQueue, openState } from "../../workspace/state/open_state.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import { readSnoozes, type Snooze, writeSnoozes } from "../../workspace/state/snoozes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { notACopy, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents } from "../who/rights.ts";
import { lockThreads } from "./lock_threads.ts";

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
  openState(state, root);
  using _lock = await lockQueue(state);
  using mail = await lockThreads(workspace, found);
  const { questions } = mail;
  const messages = byId(
    found.map((one) => questions.refreshed(one)).map((one) =>
      isFollowUp(one) ? questions.questionMeantBy(one) : one
    ),
  );
  for (const [id, message] of messages) {
    const status = questions.statusOf(message);
    if (isOwed(status) && until !== undefined && until > (status.due ?? Infinity)) {
      workspace.warn({
        problem: `${id} is due ${dayAndTime(status.due!)}, before the snooze ends`,
        remedy: `"coord snooze ${id} --clear" brings it back`,
      });
    }
    if (isOwed(status)) continue;
    const why = isPending(message)
      ? "expects no reply"
      : `was handled already${endingClause(status)}`;
    const error = usageError(`${id} ${why}`, "only a question that is owed can be snoozed");
    if (until !== undefined) throw error;
    if (hasEnded(status)) workspace.warn(error);
  }
  const before = readSnoozes(state);
  const isOver = ({ until, path }: Snooze): boolean =>
    Date.parse(until) <= clock() && !statTarget(`${root}/${path}`);
  const kept = before.filter((entry) => !messages.has(entry.message) && !isOver(entry));
  const added = until === undefined ? [] : [...messages].map(([id, message]) => (
    { message: id, until: isoTime(until), path: relativePath(message) }
  ));
  writeSnoozes(state, [...kept, ...added]);
  const changed = [...messages].filter(([, message]) =>
    until !== undefined || (isPending(message) && questions.snoozeEnd(message) !== undefined)
  );
  recordDone(
    workspace,
    "it is done",
    changed.map(([id, message]) => ({
      event: until === undefined ? "unsnoozed" : "snoozed",
      message: id,
      to: message.mailbox,
      after: until === undefined ? undefined : idList(questions.followUpsOf(message)),
      reason: until === undefined ? undefined : `until ${isoTime(until)}`,
    })),
  );
  return changed.map(([, message]) => message);
}
