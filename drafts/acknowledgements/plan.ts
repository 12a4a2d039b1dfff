import { orNull } from "../../core/measured.ts";
import { inOrderSent } from "../../mailbox/message.ts";
import type { Scan } from "../../questions/from_inboxes.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import { pairKey } from "../../workspace/state/settlings.ts";
import { type AcknowledgementDraft, Acknowledgements, type Due } from "./due.ts";
import { examine, type StagedAcknowledgement, stillWaits } from "./examine.ts";
import type { Queue } from "./queue.ts";

/**
 * What a sweep, the periodic run over all mailboxes, would change in the folder of staged
 * acknowledgements.
 */
export interface Plan {
  /** New drafts, newest mail first. */
  stage: AcknowledgementDraft[];
  /** The staged files that can no longer be sent, and are to be removed. */
  withdraw: StagedAcknowledgement[];
  /** Staged files that stay. */
  keep: StagedAcknowledgement[];
  /** How many drafts are due but over a cap. */
  deferred: number;
}

export interface ExaminedQueue {
  acknowledgements: Acknowledgements;
  drafts: StagedAcknowledgement[];
}

/**
 * Examines every staged file. The sweep, `coord drafts` and `coord drafts release` all use this, so
 * they agree.
 */
export function examineQueue(scan: Scan, queue: Queue, policy: Policy): ExaminedQueue {
  const acknowledgements = new Acknowledgements(scan, queue, policy);
  return {
    acknowledgements,
    drafts: queue.staged.map((file) => examine(file, acknowledgements, queue.intents)),
  };
}

/**
 * The `most` newest entries. It sorts only the candidates, since a large root has tens of thousands
 * due.
 */
function newest(due: Due[], most: number): Due[] {
  const ages = Float64Array.from(due, ({ original }) => orNull(original.age)!);
  const oldest = ages.toSorted()[most] ?? Infinity;
  return due.filter((_, i) => ages[i] <= oldest)
    .sort((a, b) => inOrderSent(b.original, a.original)).slice(0, most);
}

/** Decides which drafts to stage and to withdraw. A pure function: it touches no file. */
export function planDrafts(scan: Scan, queue: Queue, policy: Policy): Plan {
  const { acknowledgements, drafts } = examineQueue(scan, queue, policy);
  const withdraw = drafts.filter((draft) => !stillWaits(draft));
  const keep = drafts.filter(stillWaits);
  const taken = new Set(
    [...keep, ...queue.intents].map(({ from = "", to = "" }) =>
      pairKey({ mailbox: from, sender: to })
    ),
  );
  const due = scan.mailboxes.flatMap(({ name }) => [...acknowledgements.from(name).values()])
    .filter((due) => taken.size === 0 || !taken.has(pairKey(due)));
  const room = Math.max(0, Math.min(policy.draftsPerSweep, policy.maxStaged - keep.length));
  const stage = newest(due, room).map((due) => acknowledgements.render(due));
  return { stage, withdraw, keep, deferred: due.length - stage.length };
}
