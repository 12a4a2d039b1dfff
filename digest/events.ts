import { messageId } from "../mailbox/id.ts";
import { isQuestion } from "../mailbox/message.ts";
import { type Scan, snoozeEndsIn } from "../questions/from_inboxes.ts";
import { isOverdue } from "../questions/urgency.ts";
import type { Policy } from "../settings/policy.ts";
import type { Snooze } from "../state/snoozes.ts";
import { isDeadLetter } from "./build.ts";

/** What a person is told of, each as a key that stays the same for as long as it holds. */
export interface MailEvents {
  overdue: string[];
  dead: string[];
  returned: string[];
  /** The ids of snoozed questions, of which nobody wants to hear yet. */
  snoozed: string[];
}

export function eventsIn(scan: Scan, policy: Policy, snoozes?: Snooze[]): MailEvents {
  const { mailboxes, now } = scan;
  const events: MailEvents = { overdue: [], dead: [], returned: [], snoozed: [] };
  const snoozeEnd = snoozeEndsIn(scan, snoozes);
  for (const mailbox of mailboxes) {
    for (const message of mailbox.messages) {
      const id = messageId(message);
      const end = snoozeEnd(message);
      if (isQuestion(message) && isOverdue(message, policy)) events.overdue.push(id);
      if (isDeadLetter(mailbox, message, policy)) events.dead.push(id);
      if (end !== undefined && end > now) events.snoozed.push(id);
      else if (end !== undefined) events.returned.push(`${id}@${end}`);
    }
  }
  return events;
}
