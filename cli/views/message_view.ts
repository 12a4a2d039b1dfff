import { ageSeconds, shortAge } from "../../core/duration.ts";
import { inert, inertLines } from "../../core/escape.ts";
import type { Excerpt } from "../../core/files.ts";
import { fold, paragraph, wrap } from "../../core/layout.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { roleOf } from "../../mail/inbox.ts";
import { messageId } from "../../mailbox/id.ts";
import { isDebt, type Message, pathOf, readBody } from "../../mailbox/message.ts";

export interface WholeMessage {
  message: Message;
  body: Measured<Excerpt>;
}

export function open(root: string, message: Message): WholeMessage {
  return { message, body: readBody(root, message) };
}

/** Text behind a bar on every row, so that nothing in it can pass as coord's own words. */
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
  { message: { header }, body }: WholeMessage,
  screen: Screen,
): string[] {
  const text = body.known ? body.value.text.replace(/^\s*\n/, "") : "";
  const fields = [`from: ${header.from ?? ""}`, `subject: ${header.subject ?? ""}`].map(inert);
  return quoted([...fields, ...(text.trim() === "" ? [] : inertLines(text))], screen);
}

export function messageLines(opened: WholeMessage, screen: Screen): string[] {
  const { message, body } = opened;
  const notes = [
    message.flaw && `This counts as debt: ${message.flaw}.`,
    !body.known && `The body cannot be shown: ${body.reason}.`,
    body.known && !body.value.whole && "The body goes on; the rest is over the limit of 1 MiB.",
  ].flatMap((note) => note ? paragraph(screen, note, "yellow") : []);
  return [
    `${paint(screen, "bold", messageId(message))}  ${roleOf(message)}, age ${
      shortAge(message.age)
    }`,
    ...quotedMessage(opened, screen),
    ...notes,
  ];
}

export function messageJson(
  root: string,
  { message, body }: WholeMessage,
): Record<string, unknown> {
  const { mailbox, folder, file, header, flaw, age } = message;
  return {
    id: messageId(message),
    mailbox,
    folder,
    file,
    path: pathOf(root, message),
    role: roleOf(message),
    debt: isDebt(message),
    from: header.from ?? null,
    subject: header.subject ?? null,
    in_reply_to: header.inReplyTo ?? null,
    age_seconds: ageSeconds(age),
    flaw: flaw ?? null,
    body: orNull(body)?.text ?? null,
    whole: orNull(body)?.whole ?? false,
  };
}
