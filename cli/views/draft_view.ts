import { shortAge } from "../../core/duration.ts";
import { inertLines } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { counted } from "../../core/words.ts";
import type { Examined } from "../../drafts/examine.ts";
import { whyProposed } from "../../drafts/explain.ts";
import { withBody } from "../../mail/show.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import type { Policy } from "../../settings/policy.ts";
import { quoted, quotedMessage } from "./message_view.ts";

function originalLines(root: string, original: Message, screen: Screen, most: number): string[] {
  const rows = quotedMessage(withBody(root, original), screen);
  if (rows.length <= most) return rows;
  const rest = `${counted(rows.length - most + 1, "more line")}: coord show ${messageId(original)}`;
  return [...rows.slice(0, most - 1), paint(screen, "dim", `… ${rest}`)];
}

export interface DraftViewOptions {
  root: string;
  policy: Policy;
  screen: Screen;
  /** Goes before the title, such as a place in the queue. */
  lead?: string;
  /** The most rows of the original to show. */
  originalRows: number;
}

/** A draft for a person's judgement: the original, why it was proposed, and the exact text. */
export function draftLines(draft: Examined, options: DraftViewOptions): string[] {
  const { root, policy, screen, lead = "", originalRows } = options;
  const { id, from = "?", to = "?", action, original, message, status, reason } = draft;
  const heading = (text: string, ink?: Ink): string[] => paragraph(screen, text, ink);
  const lines = heading(`${lead}Draft ${id}: ${from} → ${to}, ${action ?? "unknown"}`, "bold");
  if (original) {
    lines.push(...heading(`Original ${message}, ${shortAge(original.age)} old:`));
    lines.push(...originalLines(root, original, screen, originalRows));
  }
  if (status === "ready" && action && original?.age.known) {
    lines.push(...heading(`Why: ${whyProposed(action, original.age.value, policy)}.`));
    lines.push("To be sent, exactly:");
  } else {
    lines.push(...heading(`Cannot be released: ${reason}. The staged file:`, "yellow"));
  }
  return [...lines, ...quoted(inertLines(draft.text), screen, "green")];
}
