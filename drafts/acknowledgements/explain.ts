import { exactDuration, shortDuration } from "../../core/duration.ts";
import { resolveMessage } from "../../mail/who/resolve.ts";
import type { Message } from "../../mailbox/message.ts";
import { type Scan, scan } from "../../questions/from_inboxes.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import { loadSettings } from "../../workspace/settings/settings.ts";
import { checked } from "../../workspace/state/check_state.ts";
import { type ProgressOptions, scanOptionsOf, type Workspace } from "../../workspace/workspace.ts";
import { type AcknowledgementDraft, Acknowledgements } from "./due.ts";
import { planDrafts } from "./plan.ts";
import { type Queue, readQueue } from "./queue.ts";
import type { Action } from "./select.ts";

/** Why a message has an acknowledgement draft, or has none. */
export type Explanation =
  | { status: "none"; reason: string }
  | { status: "staged" | "due" | "deferred"; draft: AcknowledgementDraft; reason: string };

/** A sentence that names the message's age and the setting that made this acknowledgement due. */
export function whyDue(action: Action, age: number, policy: Policy): string {
  if (action === "snoozed") return "a person has snoozed the message";
  const [setting, limit] = ({
    queued: ["ack_after", policy.ackAfter],
    overdue: ["overdue_after", policy.overdueAfter],
    unclaimed: ["dead_letter_after", policy.deadLetterAfter],
  } as const)[action];
  const where = action === "unclaimed" ? " in a mailbox that no repository has claimed" : "";
  return `the message has waited ${shortDuration(age)}${where}, and ${setting} is ` +
    exactDuration(limit);
}

/**
 * Why a message has an acknowledgement draft, or has none. It uses the same planner as the sweep.
 */
export function explain(
  workspace: Workspace,
  reference: string,
  watched?: ProgressOptions,
): Explanation & { message: Message } {
  const { policy } = loadSettings(workspace);
  const { root, state } = checked(workspace);
  const message = resolveMessage(workspace, reference);
  const mail = scan(root, scanOptionsOf(workspace, watched));
  return { message, ...explanationOf(message, mail, readQueue(state), policy) };
}

function explanationOf(message: Message, scan: Scan, queue: Queue, policy: Policy): Explanation {
  const draft = new Acknowledgements(scan, queue, policy).about(message);
  if (typeof draft === "string") {
    return { status: "none", reason: message.flaw ? `${draft}: ${message.flaw}` : draft };
  }
  const { keep, stage } = planDrafts(scan, queue, policy);
  const reason = whyDue(draft.action, draft.age, policy);
  if (keep.some(({ id }) => id === draft.id)) return { status: "staged", draft, reason };
  return { status: stage.some(({ id }) => id === draft.id) ? "due" : "deferred", draft, reason };
}
