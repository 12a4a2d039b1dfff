import { ageSeconds } from "../../core/duration.ts";
import { asCoordError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { isShared } from "../../mailbox/kinds.ts";
import { inOrderSent, isDebt, isOrder, type Message } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { type Conversations, readConversations } from "../../questions/conversations.ts";
import { knownLog, lastMoves } from "../../state/read_log.ts";
import { readSnoozes, type Snooze, snoozeEnds } from "../../state/snoozes.ts";
import { walkOf, warnOfGaps, type Watched, type Workspace } from "../../state/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { identify } from "../who/identify.ts";

/** What became of a question or an order. */
export interface Fate {
  message: Message;
  state:
    | "waiting"
    | "snoozed"
    | "claimed"
    | "answered"
    | "forwarded"
    | "closed"
    | "done"
    | "retracted"
    | "unknown";
  /** The first answer. */
  answer?: Message;
  /** True when only its subject says that it is one. */
  guessed?: boolean;
  /** The copy that it was forwarded as. */
  copy?: Message;
  /** When its snooze ends. */
  until?: number;
}

export function isOpen({ state }: Fate): boolean {
  return state === "waiting" || state === "snoozed" || state === "claimed";
}

/** A function that tells a message's fate, by the mail and by what the state has on record. */
export function fateTeller(
  workspace: Workspace,
  conversations: Conversations,
): (message: Message) => Fate {
  const moves = lastMoves(knownLog(workspace));
  let snoozes: Snooze[] = [];
  try {
    snoozes = readSnoozes(workspace.state);
  } catch (thrown) {
    workspace.warn(asCoordError(thrown));
  }
  const snoozeEnd = snoozeEnds(snoozes);
  return (message) => {
    const copy = conversations.forwardOf(message);
    if (copy) return { message, state: "forwarded", copy };
    const lastMove = moves.get(messageId(message));
    const answer = conversations.answersTo(message).find((one) =>
      moves.get(messageId(one)) !== "retracted"
    );
    const answered = answer && { answer, guessed: conversations.isGuessed(answer) };
    if (message.folder === "orders") return { message, state: "waiting" };
    if (message.folder === "orders/claimed") return { message, state: "claimed" };
    if (message.folder === "inbox") {
      // A reply is delivered before its question is archived. A guess does not outweigh the inbox.
      if (answered && !answered.guessed && lastMove !== "reopened") {
        return { message, state: "answered", ...answered };
      }
      const until = snoozeEnd(message) ?? 0;
      return until > workspace.clock()
        ? { message, state: "snoozed", until }
        : { message, state: "waiting" };
    }
    if (lastMove === "retracted") return { message, state: "retracted" };
    if (isOrder(message)) return { message, state: "done", ...answered };
    if (answered) return { message, state: "answered", ...answered };
    return { message, state: lastMove === "closed" ? "closed" : "unknown" };
  };
}

/** The questions and orders that the actor still waits for, or all that it has sent; oldest first. */
export function listSent(
  workspace: Workspace,
  actor: Actor,
  { all, onProgress }: Watched & { all?: boolean } = {},
): { mailbox: string; fates: Fate[]; complete: boolean } {
  const { mailbox } = identify(workspace, actor);
  const { conversations, skipped } = readConversations(
    workspace.root,
    walkOf(workspace, { onProgress }),
  );
  warnOfGaps(workspace, skipped);
  const names = readNames(workspace.root);
  const asked = [...conversations.byId.values()].filter((message) =>
    names.same(message.header.from, mailbox) && !isShared(message) &&
    (isDebt(message) || isOrder(message))
  );
  const fates = asked.sort(inOrderSent).map(fateTeller(workspace, conversations));
  return { mailbox, fates: all ? fates : fates.filter(isOpen), complete: skipped.length === 0 };
}

export function fateJson(
  { message, state, answer, guessed, copy, until }: Fate,
): Record<string, unknown> {
  return {
    id: messageId(message),
    to: message.mailbox,
    subject: message.header.subject ?? null,
    age_seconds: ageSeconds(message.age),
    state,
    order: isOrder(message),
    answer: answer ? messageId(answer) : null,
    guessed: guessed ?? false,
    forwarded_to: copy?.mailbox ?? null,
    forwarded_as: copy ? messageId(copy) : null,
    snoozed_until: until === undefined ? null : isoTime(until),
  };
}
