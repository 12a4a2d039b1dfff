import { ageSeconds } from "../../core/duration.ts";
import { isoTime } from "../../core/time.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import { HUMAN_ADDRESS, isBroadcast, isForPerson } from "../../mailbox/kinds.ts";
import { dueTimeOf, inOrderSent, isDebt, isOrder } from "../../mailbox/message.ts";
import { readUndelivered } from "../../mailbox/outbox.ts";
import { circumstancesOf, readAllMail } from "../../questions/from_history.ts";
import { needsGuess } from "../../questions/guess.ts";
import { isAwaited, type MailStatus, statusOfHeld } from "../../questions/status.ts";
import { earlierAnswers } from "../../questions/wording.ts";
import {
  type ProgressOptions,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../../workspace/workspace.ts";
import { landingJson } from "../landing/landing.ts";
import type { Actor } from "../who/actor.ts";
import { agentsRepository, identify, isSender, maySeeHeld } from "../who/identify.ts";

/**
 * The questions, orders and held messages that the actor has sent and still waits for, oldest
 * first. With `all`, the ended ones too. Mail from a retired mailbox counts for its successor.
 */
export function listSent(
  workspace: Workspace,
  actor: Actor,
  { all, onProgress }: ProgressOptions & { all?: boolean } = {},
): { mailbox: string; statuses: MailStatus[]; complete: boolean } {
  const { mailbox } = identify(workspace, actor);
  const { root } = workspace;
  const { threads, gaps: skipped } = readAllMail(root, {
    ...scanOptionsOf(workspace, { onProgress }),
    ...circumstancesOf(workspace),
  });
  warnOfGaps(workspace, skipped);
  const asked = [
    ...byId(threads.messages.filter((one) => !isBroadcast(one) && (isDebt(one) || isOrder(one))))
      .values(),
  ];
  const statuses = [...Map.groupBy(asked, ({ header }) => header.from).values()]
    .filter(([first]) => isSender(workspace, mailbox, first, threads.names)).flat().map(
      threads.statusOf,
    );
  // An agent outside any repository cannot be checked, so it is taken to be the mailbox that it
  // names.
  const isOwn = workspace.agentMarker !== undefined && !agentsRepository(workspace, actor.folder);
  const held = readUndelivered(root, mailbox, workspace.clock())
    .filter(({ from, message }) =>
      isOwn || maySeeHeld(workspace, actor, { from, to: message.mailbox })
    );
  statuses.push(...held.map(statusOfHeld));
  statuses.sort((a, b) => inOrderSent(a.message, b.message));
  return {
    mailbox,
    statuses: all ? statuses : statuses.filter(isAwaited),
    complete: skipped.length === 0,
  };
}

export function sentJson(
  { message, state, waitsOn, thread, copy, landing, changedFiles }: MailStatus,
): Record<string, unknown> {
  const { answer, snoozedUntil, due = dueTimeOf(message) } = thread ?? {};
  return {
    id: messageId(message),
    to: isForPerson(message) ? HUMAN_ADDRESS : message.mailbox,
    subject: message.header.subject ?? null,
    age_seconds: ageSeconds(message.age),
    state,
    waits_on: waitsOn ?? null,
    order: isOrder(message),
    answer: answer ? messageId(answer) : null,
    branch: answer?.header.branch ?? null,
    commit: answer?.header.commit ?? null,
    changed_files: changedFiles ?? null,
    landing: landingJson(landing),
    earlier_answers: earlierAnswers(thread).map(messageId),
    guessed: answer ? needsGuess(answer) : false,
    forwarded_to: copy?.mailbox ?? null,
    forwarded_as: copy ? messageId(copy) : null,
    snoozed_until: snoozedUntil === undefined ? null : isoTime(snoozedUntil),
    due: due === undefined ? null : isoTime(due),
  };
}
