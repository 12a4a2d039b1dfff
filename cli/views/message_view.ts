import { shortAge } from "../../core/duration.ts";
import { inertLines } from "../../core/escape.ts";
import { fold, paragraph, wrap } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { table } from "../../core/table.ts";
import { counted, shortened } from "../../core/words.ts";
import { gitFactLines, isVouchedFor, type MessageWithBody, notesOn } from "../../mail/read/show.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { NOT_VALID } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { mailboxTitle } from "../../mailbox/kinds.ts";
import {
  headerLines,
  isDebt,
  isOrder,
  type Message,
  optionLines,
  roleOf,
} from "../../mailbox/message.ts";
import { isOwedMessage } from "../../questions/status.ts";
import { dueNote, headingOf, placeText, statusNote } from "../../questions/wording.ts";
import { agentMarker } from "../environment.ts";

/** Puts a bar before every row of a text, so that none of it can pass for coord's own words. */
export function quoted(lines: string[], screen: Screen, ink: Ink = "dim"): string[] {
  const room = Math.max(8, screen.width - 2);
  const bar = paint(screen, ink, "│");
  const rows = room === Infinity
    ? lines
    : lines.flatMap((line) => wrap(line, room)).flatMap((line) => fold(line, room));
  return rows.map((row) => `${bar} ${row}`.trimEnd());
}

/** A message's sender, subject and body, quoted. */
export function quotedMessage(
  whole: MessageWithBody,
  screen: Screen,
): string[] {
  const { message: { header }, body } = whole;
  const text = body.known ? body.value.text.replace(/^\s*\n/, "") : "";
  return quoted([
    ...headerLines(header),
    ...gitFactLines(whole),
    ...(text.trim() === "" ? [] : inertLines(text)),
    ...optionLines(header),
  ], screen);
}

/**
 * Cuts rows down to `most`. The last row then says how many are left out, and `how` to see them.
 */
export function cutToRows(rows: string[], most: number, screen: Screen, how: string): string[] {
  if (rows.length <= most) return rows;
  const rest = `… ${counted(rows.length - most + 1, "more line")}: ${how}`;
  return [...rows.slice(0, most - 1), paint(screen, "dim", rest)];
}

function remarksOn(whole: MessageWithBody, screen: Screen): string[] {
  const { message, body } = whole;
  // For an agent, `printMail` prints these notes instead, outside the markers around untrusted
  // mail, so that mail cannot forge them.
  const verdicts = agentMarker() ? [] : notesOn(whole);
  const remarks = [
    forwardedId(message) &&
    `It was forwarded from ${shortened(message.header.forwardedFrom ?? "?", 40)}.`,
    message.flaw && `This counts as debt: ${message.flaw}.`,
    orNull(body)?.isGarbled &&
    `This is not as it was written: ${NOT_VALID}.`,
    !body.known && `The body cannot be shown: ${body.reason}.`,
    body.known && !body.value.whole && "The body goes on; the rest is over the limit of 1 MiB.",
  ].flatMap((remark) => remark ? paragraph(screen, remark, "yellow") : []);
  return [
    ...verdicts.flatMap((verdict) =>
      paragraph(screen, verdict, isVouchedFor(whole) ? "green" : "yellow")
    ),
    ...remarks,
  ];
}

export function messageLines(whole: MessageWithBody, screen: Screen): string[] {
  const { message, asked } = whole;
  return [
    `${paint(screen, "bold", messageId(message))}  ${headingOf(whole)}`,
    ...quotedMessage(whole, screen),
    ...asked
      ? [`It answers ${asked.id}, which asked:`, ...quoted(inertLines(asked.text), screen)]
      : [],
    ...remarksOn(whole, screen),
  ];
}

/** A table with one line for each message. */
export function messageTable(messages: Message[], screen: Screen): string[] {
  const rows = messages.map((message) => [
    messageId(message),
    shortAge(message.age),
    mailboxTitle(message.mailbox),
    roleOf(message),
    message.header.subject ?? "",
  ]);
  return rows.length === 0 ? [] : table(["ID", "AGE", "MAILBOX", "KIND", "SUBJECT"], rows, screen);
}

/**
 * Shows a conversation, oldest first. A forwarded copy gets only a heading, since its original
 * stands above it.
 */
export function threadLines(
  thread: MessageWithBody[],
  screen: Screen,
): string[] {
  const ids = new Set(thread.map(({ message }) => messageId(message)));
  return thread.flatMap((whole, i) => {
    const { message } = whole;
    const isCopy = ids.has(forwardedId(message) ?? "");
    const to = mailboxTitle(message.mailbox);
    const role = isCopy
      ? "forwarded"
      : isDebt(message) && !isOrder(message)
      ? "question"
      : whole.role;
    const place = isOwedMessage(whole) ? "owed" : placeText(whole);
    const state = new Set([place, statusNote(whole) ?? place, dueNote(whole) ?? place]);
    return [
      ...(i > 0 ? [""] : []),
      ...paragraph(
        screen,
        `${messageId(message)}  ${role} to ${to}, age ${shortAge(message.age)}, ${
          [...state].join(", ")
        }`,
        "bold",
      ),
      ...(whole.guessed
        ? paragraph(screen, "Joined by its subject alone, which is a guess.", "yellow")
        : []),
      ...(isCopy ? [] : [...quotedMessage(whole, screen), ...remarksOn(whole, screen)]),
    ];
  });
}
