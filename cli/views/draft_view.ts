import { shortAge } from "../../core/duration.ts";
import { inertLines } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { table } from "../../core/table.ts";
import type { StagedAcknowledgement } from "../../drafts/acknowledgements/examine.ts";
import { whyDue } from "../../drafts/acknowledgements/explain.ts";
import { draftWording } from "../../drafts/acknowledgements/words.ts";
import { isAgentDraft, type WaitingDraft } from "../../drafts/waiting.ts";
import { withBody } from "../../mail/read/show.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import { type Message, roleOf } from "../../mailbox/message.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import { cutToRows, quoted, quotedMessage } from "./message_view.ts";

export const NO_DRAFTS =
  `No drafts are waiting. "coord propose" has answers drafted, and "coord sweep" stages acknowledgements.`;

function originalLines(root: string, original: Message, screen: Screen, most: number): string[] {
  const rows = quotedMessage(withBody(root, { message: original, role: roleOf(original) }), screen);
  return cutToRows(rows, most, screen, `coord show ${messageId(original)}`);
}

export interface DraftViewOptions {
  root: string;
  policy: Policy;
  screen: Screen;
  /** The most rows to show of the message that is acknowledged. */
  originalRows: number;
}

/**
 * Shows an acknowledgement for the person to judge: the original message, why it is due, and its
 * exact text.
 */
export function draftLines(draft: StagedAcknowledgement, options: DraftViewOptions): string[] {
  const { root, policy, screen, originalRows } = options;
  const { id, from = "?", to = "?", action, original, message, status, reason } = draft;
  const heading = (text: string, ink?: Ink): string[] => paragraph(screen, text, ink);
  const lines = heading(`Draft ${id}: ${from} → ${to}, ${action ?? "unknown"}`, "bold");
  if (original) {
    lines.push(
      ...heading(`Original ${message}, ${shortAge(original.age)} old (coord thread ${message}):`),
    );
    lines.push(...originalLines(root, original, screen, originalRows));
  }
  if (status === "ready" && action && original?.age.known) {
    lines.push(...heading(`Why: ${whyDue(action, original.age.value, policy)}.`));
    lines.push("To be sent, exactly:");
  } else {
    lines.push(...heading(`Cannot be released: ${reason}. The staged file:`, "yellow"));
  }
  return [...lines, ...quoted(inertLines(draft.text), screen, "green")];
}

/** A table with one line for each draft. */
export function draftTable(drafts: WaitingDraft[], screen: Screen): string[] {
  const rows = drafts.map((draft) => {
    const { id, from = "?", to = "?", original, status, reason } = draft;
    const [age, says, subject] = isAgentDraft(draft)
      ? [draft.age, draft.kind, draft.subject]
      : [original?.age, draft.action ?? "?", original?.header.subject ?? ""];
    const about = status === "ready"
      ? subject
      : status === "outdated"
      ? `(${status}) ${subject}`
      : `(${status}: ${reason})`;
    return [id, age ? shortAge(age) : "?", from, mailboxTitle(to), says, about];
  });
  return table(["DRAFT", "WAIT", "FROM", "TO", "SAYS", "ABOUT"], rows, screen);
}

/**
 * Shows many acknowledgements for one confirmation: a line for each, and each distinct wording
 * once.
 */
export function draftBatchLines(
  drafts: StagedAcknowledgement[],
  { screen, policy }: DraftViewOptions,
): string[] {
  const wordings = [...new Set(drafts.map(({ action }) => action!))].flatMap((action) => [
    "",
    paint(screen, "bold", `Each "${action}" says:`),
    ...quoted(
      inertLines(draftWording(action, policy.overdueAfter)).filter(Boolean),
      screen,
      "green",
    ),
  ]);
  const exact = paragraph(screen, `"coord drafts show DRAFT" has one's exact text.`, "dim");
  return [...draftTable(drafts, screen), ...wordings, "", ...exact];
}
