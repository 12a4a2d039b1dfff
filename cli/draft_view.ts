import { shortAge } from "../core/duration.ts";
import { inert, inertLines } from "../core/escape.ts";
import { fold, hanging, wrap } from "../core/layout.ts";
import { type Ink, paint, type Screen } from "../core/screen.ts";
import { counted } from "../core/words.ts";
import type { DecisionOptions } from "../drafts/decision.ts";
import type { Examined } from "../drafts/examine.ts";
import { whyProposed } from "../drafts/explain.ts";
import { type Message, readBody } from "../mailbox/message.ts";

/** Text behind a bar on every row, so that nothing in it can pass as coord's own words. */
export function quoted(lines: string[], screen: Screen, ink: Ink = "dim"): string[] {
  const room = Math.max(8, screen.width - 2);
  const bar = paint(screen, ink, "│");
  return lines.flatMap((line) => wrap(line, room)).flatMap((line) => fold(line, room))
    .map((line) => `${bar} ${line}`.trimEnd());
}

function originalLines(root: string, original: Message, screen: Screen, most: number): string[] {
  const body = readBody(root, original);
  const text = body.known ? body.value.text.trim() : `(unreadable: ${body.reason})`;
  const subject = inert(`subject: ${original.header.subject ?? ""}`);
  const rows = quoted([subject, ...(text === "" ? [] : inertLines(text))], screen);
  if (rows.length <= most) return rows;
  const rest = `${counted(rows.length - most + 1, "more line")}; "coord show" prints them all`;
  return [...rows.slice(0, most - 1), paint(screen, "dim", `… ${rest}`)];
}

export interface DraftViewOptions extends Pick<DecisionOptions, "root" | "policy"> {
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
  const heading = (text: string, ink?: Ink): string[] =>
    hanging("", inert(text), screen.width).map((line) => paint(screen, ink, line));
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
