import { messageId } from "../../mailbox/id.ts";
import { isRequest } from "../../mailbox/message.ts";
import { inboxesIn, messagesIn, ordersIn } from "../../mailbox/scan.ts";
import { type Scan, threadsIn } from "../../questions/from_inboxes.ts";
import { isOwed } from "../../questions/thread.ts";
import { isOverdue } from "../../questions/urgency.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import type { EventKeys } from "../../workspace/state/notified.ts";
import { isDeadLetter } from "./build.ts";

/**
 * The events that the person may be notified of. Each has a key that stays the same for as long as
 * the event lasts.
 */
export interface MailEvents extends EventKeys {
  /** The ids of snoozed questions, which are left out of notifications. */
  snoozed: string[];
}

export function eventsIn(scan: Scan, policy: Policy): MailEvents {
  const events: Record<"overdue" | "dead" | "returned" | "past_due" | "snoozed", string[]> = {
    overdue: [],
    dead: [],
    returned: [],
    past_due: [],
    snoozed: [],
  };
  for (const mailbox of inboxesIn(scan)) {
    const dead = mailbox.messages.filter((message) => isDeadLetter(mailbox, message, policy));
    for (const message of dead) events.dead.push(messageId(message));
  }
  const requests = [...messagesIn(scan), ...ordersIn(scan)].filter(isRequest);
  for (const thread of requests.values().map(threadsIn(scan).threadOf)) {
    const { request, state, due, isLate, returnedAt } = thread;
    const id = messageId(request);
    if (isOwed(thread) && isOverdue(request, policy)) events.overdue.push(id);
    if (isLate) events.past_due.push(`${id}@${due}`);
    if (state === "snoozed") events.snoozed.push(id);
    if (returnedAt !== undefined) events.returned.push(`${id}@${returnedAt}`);
  }
  return events;
}
