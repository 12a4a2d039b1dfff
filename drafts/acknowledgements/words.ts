import { longDuration } from "../../core/duration.ts";
import { shortHash } from "../../core/hash.ts";
import { isoTime } from "../../core/time.ts";
import { renderMessage } from "../../mailbox/render.ts";
import type { Action } from "./select.ts";

/** Everything that can vary in a draft. */
export interface Variables {
  /** The mailbox that owes, as listed on disk. */
  mailbox: string;
  /** The mailbox that waits, as listed on disk. */
  sender: string;
  messageId: string;
  sentAt: number;
  hop: number;
  overdueAfter: number;
  snoozedUntil?: number;
}

export const SUBJECTS: Record<Action, string> = {
  queued: "Auto: your message is queued",
  overdue: "Auto: your message is overdue",
  unclaimed: "Auto: your message lies in an unclaimed mailbox",
  snoozed: "Auto: your message is snoozed",
};

export function draftId(messageId: string, action: Action): string {
  return shortHash(`${messageId}/${action}`);
}

interface Blanks {
  sent: string;
  mailbox: string;
  id: string;
  until: string;
  overdueAfter: number;
}

function draftBody(action: Action, { sent, mailbox, id, until, overdueAfter }: Blanks): string {
  const fact = {
    queued: "arrived and is queued for a person",
    overdue: `has waited unanswered for over ${longDuration(overdueAfter)}`,
    unclaimed: "lies in a mailbox that no repository has claimed",
    snoozed: `was seen by a person, who has put it off until ${until}`,
  }[action];
  return `Your message of ${sent} to ${mailbox} (${id})\n${fact}.\n\n` +
    "This acknowledgement is automatic. It is not an answer.\n";
}

/** The wording of one kind of acknowledgement, with placeholders in capitals. */
export function draftWording(action: Action, overdueAfter: number): string {
  const blanks = { sent: "DATE", mailbox: "FROM", id: "ID", until: "DATE", overdueAfter };
  return `subject: ${SUBJECTS[action]}\n${draftBody(action, blanks)}`;
}

/**
 * The exact text to be sent. It states facts and instructs nobody. It has no `date` line, so that
 * what a person confirms is, byte for byte, what arrives; the file name dates it.
 */
export function renderDraft(action: Action, variables: Variables): string {
  const { mailbox, sender, messageId, sentAt, hop, overdueAfter, snoozedUntil = 0 } = variables;
  return renderMessage(
    {
      from: mailbox,
      to: sender,
      subject: SUBJECTS[action],
      "auto-submitted": "auto-replied",
      "reply-expected": "no",
      "in-reply-to": messageId,
      hop: String(hop + 1),
    },
    draftBody(action, {
      sent: isoTime(sentAt),
      mailbox,
      id: messageId,
      until: isoTime(snoozedUntil),
      overdueAfter,
    }),
  );
}
