import { usageError } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { dayAndTime, isoTime } from "../../core/time.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import { isPending, isRequest, type Message, relativePath } from "../../mailbox/message.ts";
import { idList } from "../../questions/events.ts";
import { hasEnded, type MailStatus } from "../../questions/status.ts";
import { isOpen } from "../../questions/thread.ts";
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

/** Refuses to snooze a message that is no open request, and warns of a deadline that would pass. */
function checkSnoozable({ warn }: Workspace, status: MailStatus, until: number | undefined): void {
  const { message, thread } = status;
  const id = messageId(message);
  if (thread && isOpen(thread)) {
    if (thread.due === undefined || until === undefined || until <= thread.due) return;
    return warn({
      problem: `${id} is due ${dayAndTime(thread.due)}, before the snooze ends`,
      remedy: `"coord snooze ${id} --clear" brings it back`,
    });
  }
  const why = isPending(message)
    ? "expects no reply"
    : `was handled already${endingClause(status)}`;
  const error = usageError(`${id} ${why}`, "only an open question or order can be snoozed");
  if (until !== undefined) throw error;
  if (hasEnded(status)) warn(error);
}

/**
 * Snoozes requests, or brings them back. A question stays owed. Returns the requests that it
 * changed.
 */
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
  const { threads } = mail;
  const named = byId(
    found.map((one) => isRequest(one) ? one : threads.meantBy(one)?.request ?? one),
  );
  const statuses = [...named.values()].map(threads.statusOf);
  for (const status of statuses) checkSnoozable(workspace, status, until);

  const isOver = ({ until, path }: Snooze): boolean =>
    Date.parse(until) <= clock() && !statTarget(`${root}/${path}`);
  const kept = readSnoozes(state).filter((entry) => !named.has(entry.message) && !isOver(entry));
  const changed = statuses.flatMap(({ thread }) => thread ?? [])
    .filter(({ snoozedUntil, returnedAt }) => (until ?? snoozedUntil ?? returnedAt) !== undefined);
  const added = until === undefined ? [] : changed.map(({ request }) => (
    { message: messageId(request), until: isoTime(until), path: relativePath(request) }
  ));
  writeSnoozes(state, [...kept, ...added]);
  recordDone(
    workspace,
    "it is done",
    changed.map(({ request, followUps }) => ({
      message: messageId(request),
      to: request.mailbox,
      ...until === undefined
        ? { event: "unsnoozed" }
        : { event: "snoozed", after: idList(followUps), reason: `until ${isoTime(until)}` },
    })),
  );
  return changed.map(({ request }) => request);
}
