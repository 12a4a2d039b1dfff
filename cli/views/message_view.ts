import { shortAge } from "../../core/duration.ts";
import { inert, inertLines, shellWord } from "../../core/escape.ts";
import { fold, paragraph, wrap } from "../../core/layout.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { table } from "../../core/table.ts";
import type { CommandStyle } from "../../digest/wording.ts";
import type { WholeMessage } from "../../mail/show.ts";
import { messageId } from "../../mailbox/id.ts";
import { isDebt, type Message, roleOf } from "../../mailbox/message.ts";
import { print } from "../terminal/output.ts";
import { suggest } from "../terminal/say.ts";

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

/** A line for each message, under a heading. */
export function messageTable(messages: Message[], screen: Screen): string[] {
  const columns = [
    { title: "ID" },
    { title: "AGE", align: "right" as const },
    { title: "MAILBOX", elastic: true },
    { title: "KIND" },
    { title: "SUBJECT", elastic: true },
  ];
  const rows = messages.map((message) => [
    messageId(message),
    shortAge(message.age),
    message.mailbox,
    roleOf(message),
    message.header.subject ?? "",
  ]);
  return rows.length === 0 ? [] : table(columns, rows, screen);
}

/** The commands that take a pending message out of its inbox, as they work from this folder. */
export function suggestHandling({ program }: CommandStyle, message: Message, isOwn: boolean): void {
  const id = messageId(message);
  const as = (flag: string): string => isOwn ? "" : ` --${flag} ${shellWord(message.mailbox)}`;
  print([""]);
  if (isDebt(message)) {
    suggest(`${program} send --reply-to ${id}${as("from")} --message TEXT`, "Reply");
  }
  suggest(`${program} done ${id}${as("repo")}`, "Close");
}
