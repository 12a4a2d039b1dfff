import type { Examined } from "../drafts/examine.ts";
import type { DecisionOptions } from "../drafts/locked_queue.ts";
import { examineQueue, readQueue } from "../drafts/plan.ts";
import { scan } from "../mailbox/scan.ts";
import { loadSettings } from "../settings/settings.ts";
import type { Call } from "./arguments/call.ts";
import { resolveDraft } from "./references.ts";
import { progress } from "./terminal/progress.ts";
import { wholeWorkspace } from "./workspace.ts";

export interface QueueView extends DecisionOptions {
  /** The longest wait first. */
  drafts: Examined[];
}

/** The staged drafts, held against the mail as it is now. It takes no lock and writes nothing. */
export function viewQueue(call: Call): QueueView {
  const { policy } = loadSettings(call);
  const { root, state } = wholeWorkspace(call);
  using reading = progress("Reading mailboxes");
  const mail = scan(root, { now: Date.now(), onProgress: reading.onProgress });
  const { drafts } = examineQueue(mail, readQueue(state), policy);
  const age = ({ original }: Examined): number => original?.age.known ? original.age.value : -1;
  return { root, state, policy, clock: Date.now, drafts: drafts.sort((a, b) => age(b) - age(a)) };
}

/** The drafts that the operands name, or all of them when there are no operands. */
export function chosenDrafts({ operands }: Call, view: QueueView): Examined[] {
  if (operands.length === 0) return view.drafts;
  return [...new Set(operands.map((reference) => resolveDraft(view, reference, view.drafts)))];
}
