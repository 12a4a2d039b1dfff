import { asCoordError } from "../../core/errors.ts";
import { letSignalsIn } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { isOwed, type Message } from "../../mailbox/message.ts";
import {
  beginMove,
  finishMove,
  lockMailbox,
  type Move,
  syncMoves,
} from "../../mailbox/write/move.ts";
import type { Act } from "../../state/log.ts";
import { warnOfGaps, type Watched, type Workspace } from "../../state/workspace.ts";
import { recordMoves } from "../record_moves.ts";
import type { Actor } from "../who/actor.ts";
import { type Candidates, candidatesOf, type Closing } from "./candidates.ts";

const BATCH = 50;

export interface CloseRequest extends Watched {
  closing: Closing;
  /** Is shown the candidates before anything moves. */
  approve?: (candidates: Candidates) => boolean | Promise<boolean>;
}

export interface Closed extends Candidates {
  /** Absent when it was not approved. */
  archived?: Message[];
  /** Those that another command moved first. */
  lost: Message[];
  /** How many could not be moved. There was a warning for each cause. */
  failures: number;
}

/** Archives some messages of one mailbox under one sync, and adds each to its part of the outcome. */
async function archiveBatch(
  workspace: Workspace,
  batch: Message[],
  { archived, lost }: Required<Pick<Closed, "archived" | "lost">>,
): Promise<void> {
  const { root } = workspace;
  const each = <T>(items: T[], step: (item: T) => void): void => {
    for (const item of items) {
      try {
        step(item);
      } catch (error) {
        workspace.warn(asCoordError(error));
      }
    }
  };
  using _lock = await lockMailbox(root, batch[0].mailbox);
  const moves: Move<Message>[] = [];
  each(batch, (message) => {
    const begun = beginMove(root, message, "archive");
    if (begun) moves.push(begun);
    else lost.push(message);
  });
  syncMoves(root, moves);
  for (const [isResumed, some] of Map.groupBy(moves, ({ isResumed }) => isResumed)) {
    const acts = some.map(({ source }) => source).filter(isOwed)
      .map((one): Act => ({ event: "closed", message: messageId(one), to: one.mailbox }));
    recordMoves(workspace, acts, isResumed);
  }
  each(moves, (begun) => {
    finishMove(root, begun);
    archived.push(begun.source);
  });
}

/**
 * Archives messages without answering them. The log is what later tells debt that was
 * closed from debt whose answer cannot be traced.
 */
export async function closeMail(
  workspace: Workspace,
  actor: Actor,
  request: CloseRequest,
): Promise<Closed> {
  const candidates = candidatesOf(workspace, actor, request);
  const { messages, gaps } = candidates;
  warnOfGaps(workspace, gaps);
  if (await request.approve?.(candidates) === false) {
    return { ...candidates, lost: [], failures: 0 };
  }
  const archived: Message[] = [];
  const lost: Message[] = [];
  for (const mailbox of Map.groupBy(messages, ({ mailbox }) => mailbox).values()) {
    try {
      for (let start = 0; start < mailbox.length; start += BATCH) {
        request.onProgress?.(archived.length, messages.length);
        await letSignalsIn();
        await archiveBatch(workspace, mailbox.slice(start, start + BATCH), { archived, lost });
      }
    } catch (error) {
      workspace.warn(asCoordError(error));
    }
  }
  return {
    ...candidates,
    archived,
    lost,
    failures: messages.length - archived.length - lost.length,
  };
}
