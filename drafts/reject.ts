import { audit } from "../state/audit.ts";
import { settle } from "../state/settlings.ts";
import { auditEntry, unstage } from "./apply.ts";
import { type DecisionOptions, goneReason, type Outcome, withLockedQueue } from "./locked_queue.ts";

/** Removes drafts, and settles them so that no sweep brings them back. */
export function reject(ids: string[], options: DecisionOptions): Promise<Outcome[]> {
  const { state } = options;
  return withLockedQueue(options, (queue) =>
    [...new Set(ids)].map((id) => {
      const draft = queue.drafts.find((draft) => draft.id === id);
      if (draft === undefined) return { id, refused: goneReason(id, queue) };
      const { from, to, action, message } = draft;
      if (from && to && action && message) {
        settle(state, queue.proposals.settlingsOf({ from, to, action, message }));
      }
      const now = queue.proposals.scan.now;
      audit(state, [auditEntry("rejected", { id, from, to, action, message }, now)]);
      unstage(state, id);
      return { id };
    }));
}
