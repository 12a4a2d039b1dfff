import { asCoordError } from "../core/errors.ts";
import { isoTime } from "../core/time.ts";
import { messageId } from "../mailbox/id.ts";
import { isDebt, type Message } from "../mailbox/message.ts";
import { move } from "../mailbox/write/move.ts";
import { audit } from "../state/audit.ts";
import { openState } from "../state/folder.ts";

export interface CloseOptions {
  root: string;
  state: string;
  now: number;
  event: "closed" | "retracted";
  onProgress?: (done: number, total: number) => void;
}

export interface Closed {
  archived: Message[];
  /** Why some could not be moved. */
  failures: string[];
  /** Why the audit trail could not be written. The mail is archived all the same. */
  unrecorded?: string;
}

/**
 * Archives messages without answering them. The audit trail is what later tells debt that was
 * closed from debt whose answer cannot be traced.
 */
export function close(messages: Message[], options: CloseOptions): Closed {
  const { root, state, now, event, onProgress } = options;
  const result: Closed = { archived: [], failures: [] };
  for (const [done, message] of messages.entries()) {
    onProgress?.(done, messages.length);
    try {
      if (move(root, message, "archive")) result.archived.push(message);
    } catch (error) {
      result.failures.push(asCoordError(error).message);
    }
  }
  const recorded = result.archived.filter((message) => event === "retracted" || isDebt(message));
  if (recorded.length === 0) return result;
  try {
    openState(state, root);
    const at = isoTime(now);
    audit(state, recorded.map((one) => ({ at, event, message: messageId(one), to: one.mailbox })));
  } catch (error) {
    result.unrecorded = asCoordError(error).message;
  }
  return result;
}
