import { longDuration } from "../core/duration.ts";
import { shortHash } from "../core/hash.ts";
import { isoTime } from "../core/time.ts";
import { renderMessage } from "../mailbox/front_matter.ts";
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
}

const SUBJECTS: Record<Action, string> = {
  queued: "Auto: your message is queued",
  overdue: "Auto: your message is overdue",
  unclaimed: "Auto: your message lies in an unclaimed mailbox",
};

export function draftId(messageId: string, action: Action): string {
  return shortHash(`${messageId}/${action}`);
}

/**
 * The exact text to be sent. It states facts and instructs nobody. It has no `date` line, so that
 * what a person confirms is, byte for byte, what arrives; the file name dates it.
 */
export function renderDraft(action: Action, variables: Variables): string {
  const { mailbox, sender, messageId, sentAt, hop, overdueAfter } = variables;
  const fact = {
    queued: "arrived and is queued for a person",
    overdue: `has waited unanswered for over ${longDuration(overdueAfter)}`,
    unclaimed: "lies in a mailbox that no repository has claimed",
  }[action];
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
    `Your message of ${isoTime(sentAt)} to ${mailbox} (${messageId})\n${fact}.\n\n` +
      "This acknowledgement is automatic. It is not an answer.\n",
  );
}
