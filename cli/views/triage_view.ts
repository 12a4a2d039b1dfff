import { shortAge } from "../../core/duration.ts";
import { inert, inertLines } from "../../core/escape.ts";
import { fit, paragraph } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { shortened } from "../../core/words.ts";
import { withBody } from "../../mail/read/show.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Message, readBody } from "../../mailbox/message.ts";
import type { Question } from "../../triage/queue.ts";
import { cutToRows, quoted, quotedMessage } from "./message_view.ts";

export const TRIAGE_HELP = [
  "r  reply in a line; you see it, and y sends it",
  "e  reply in your editor",
  "d  done: archive it without an answer",
  "z  snooze it until a day of your choice",
  "f  forward it to another mailbox",
  "a  release its draft; the question stays owed",
  "v  view the whole thread",
  "u  undo the last done or snooze",
  "s  skip it",
  "q  quit",
];

// Rows kept for the prompt, the line before the question, and what the last key did.
const OTHER_ROWS = 4;

/** Another message of the thread in one row. */
function contextRow(root: string, message: Message, screen: Screen): string {
  const { header, age } = message;
  const start = orNull(readBody(root, message, 4096))?.text.replace(/\s+/g, " ").trim() ||
    header.subject;
  const text = `${shortAge(age)} ${header.from ?? "?"} → ${message.mailbox}: ${start ?? ""}`;
  return paint(screen, "dim", `│ ${fit(inert(text), screen.width - 2)}`);
}

/** A question on one screen: its place, its thread in brief, its text, and its draft. */
export function questionLines(
  root: string,
  question: Question,
  place: string,
  screen: Screen,
): string[] {
  const { message, thread, draft, returned, unattended, likely } = question;
  const id = messageId(message);
  const { forwardedFrom, from = "?" } = message.header;
  const names = fit(inert(`${message.mailbox} owes ${from}`), Math.max(10, screen.width - 36));
  const title = `${place} ${names}, ${shortAge(message.age)}  ${id}`;
  const remarks = [
    returned && "It is back from a snooze.",
    forwardedId(message) && `It was forwarded from ${shortened(forwardedFrom ?? "?", 40)}.`,
    unattended &&
    `No repository reads ${message.mailbox}${likely ? `; was it meant for ${likely}?` : "."}`,
    question.declined && `Its agent could not answer: ${question.declined}`,
    message.flaw && `This counts as debt: ${message.flaw}.`,
  ].flatMap((remark) => remark ? paragraph(screen, remark, "yellow") : []);
  const draftRows = draft
    ? [
      ...paragraph(screen, `Its draft, to ${draft.to}:`),
      ...quoted(
        inertLines(draft.text.slice(parseFrontMatter(draft.text).bodyStart)).filter(Boolean),
        screen,
        "green",
      ),
    ]
    : [];
  const at = thread.findIndex((one) => messageId(one) === id);
  const isNews = (one: Message): boolean =>
    !forwardedId(one) && messageId(one) !== forwardedId(message);
  const [earlier, later] = [thread.slice(0, at), thread.slice(at + 1)].map((part) =>
    part.filter(isNews)
  );
  const context = (label: string, messages: Message[]): string[] =>
    messages.length === 0 ? [] : [
      paint(
        screen,
        "dim",
        messages.length > 3 ? `${label} (the last 3 of ${messages.length}):` : `${label}:`,
      ),
      ...messages.slice(-3).map((one) => contextRow(root, one, screen)),
    ];
  const above = [paint(screen, "bold", fit(title, screen.width)), ...context("Earlier", earlier)];
  if (earlier.length > 0) above.push(paint(screen, "dim", "The question:"));
  const below = [...context("Since", later), ...remarks, ...draftRows];
  const room = Math.max(4, screen.height - OTHER_ROWS - above.length - below.length);
  const rows = quotedMessage(withBody(root, { message }), screen);
  return [...above, ...cutToRows(rows, room, screen, "v shows all"), ...below];
}
