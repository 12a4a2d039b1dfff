import { inert } from "../../core/escape.ts";
import { fit, hanging, pad, paragraph, widthOf } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { counted, someOf } from "../../core/words.ts";
import { type Note, noteEntries, notes } from "./notes.ts";
import type { Digest, Item, MailboxDigest } from "./types.ts";
import {
  ageText,
  cdCommand,
  type CommandStyle,
  headline,
  liveDebt,
  nextCommand,
  noCheckoutText,
  owingMailboxes,
  preparedText,
  readyText,
  senderText,
  subjectText,
  type UrgentList,
  urgentLists,
} from "./wording.ts";

export interface TerminalOptions {
  screen: Screen;
  style: CommandStyle;
  /** Whether to list everything, however many screens that takes. */
  all?: boolean;
  /** A warning that the scheduled sweep is dead or failing. */
  alarm?: string;
}

const INDENT = " ".repeat(6);
const FEWEST_MAILBOXES = 3;
const MOST_URGENT = 4;

/** Whom a mailbox owes: "web" for one message, or "3 to web, docs" for more, longest wait first. */
function creditors(mailbox: MailboxDigest): string {
  const names = someOf(
    mailbox.waiting.map((wait) => fit(inert(senderText(wait)), 20)),
    2,
    mailbox.senders,
  );
  return liveDebt(mailbox) === 1 ? names : `${liveDebt(mailbox)} to ${names}`;
}

/** A line that ends with a message's id. The text is cut to leave room for it. */
function withId(text: string, { id }: Item, room: number, screen: Screen): string {
  const width = room - id.length - 2;
  return `${pad(fit(text, width), width)}  ${paint(screen, "dim", id)}`;
}

function mailboxLines(mailbox: MailboxDigest, { screen, style, all }: TerminalOptions): string[] {
  const [first] = mailbox.waiting;
  const room = screen.width - INDENT.length;
  const name = fit(inert(mailbox.name), Math.floor(room / 3));
  const owes = ` owes ${creditors(mailbox)}: ${inert(subjectText(first))}`;
  const age = pad(ageText(first.age_seconds), 4, "right");
  const others = all
    ? mailbox.waiting.flatMap((wait) => [wait, ...wait.others ?? []]).slice(1)
    : [];
  // The command is never cut, and has a line to itself, so that it can be copied as it is.
  const where = mailbox.path === null
    ? paint(screen, "dim", fit(noCheckoutText(mailbox), room))
    : paint(screen, "cyan", inert(cdCommand(mailbox.path, style)));
  return [
    `${paint(screen, first.overdue ? "red" : "yellow", age)}  ${paint(screen, "bold", name)}` +
    withId(owes, first, room - widthOf(name), screen),
    ...others.map((item) => {
      const text = `${ageText(item.age_seconds)} ${senderText(item)}: ${subjectText(item)}`;
      return INDENT + withId(inert(text), item, room, screen);
    }),
    INDENT + where,
  ];
}

function urgentLines(
  { title, count, rows }: UrgentList,
  { screen, all }: TerminalOptions,
): string[] {
  const shown = rows.slice(0, all ? Infinity : count > MOST_URGENT ? MOST_URGENT - 1 : MOST_URGENT);
  const width = Math.max(4, ...shown.map(({ when }) => when.length));
  return [
    paint(screen, "bold", title),
    ...shown.map(({ item, when, isLate, text }) =>
      `${paint(screen, isLate ? "red" : "yellow", pad(when, width, "right"))}  ${
        withId(inert(text), item, screen.width - width - 2, screen)
      }`
    ),
    ...count > shown.length
      ? [paint(screen, "dim", `${pad("…", width, "right")}  and ${count - shown.length} more`)]
      : [],
  ];
}

function noteLines(note: Note, labelWidth: number, { screen, all }: TerminalOptions): string[] {
  const indent = " ".repeat(labelWidth);
  // A command is never cut. If it does not fit, it loses its indentation instead.
  const commandRow = (command: string): string =>
    indent.slice(0, Math.max(0, screen.width - widthOf(command))) + paint(screen, "cyan", command);
  const entries = all
    ? noteEntries(note, Infinity)
    : [{ text: fit(inert(note.summary), screen.width - labelWidth), command: note.commands?.[0] }];
  const [first, ...rest] = entries.flatMap(({ text, command }) => [
    ...hanging(indent, inert(text), screen.width),
    ...(command ? [commandRow(inert(command))] : []),
  ]);
  const label = paint(screen, note.needsAttention ? "yellow" : "dim", pad(note.label, labelWidth));
  return [label + first.slice(labelWidth), ...rest];
}

/** Renders the digest for one screen: as many mailboxes as fit, and a line that counts the rest. */
export function renderTerminal(digest: Digest, options: TerminalOptions): string[] {
  const { screen, style, alarm, all } = options;
  const ready = readyText(digest);
  const top = [
    ...(alarm ? paragraph(screen, alarm, "red") : []),
    ...digest.prepared
      ? paragraph(
        screen,
        preparedText(digest.prepared),
        digest.prepared.failures.length > 0 ? "yellow" : undefined,
      )
      : [],
    ...urgentLists(digest).flatMap((list) => [...urgentLines(list, options), ""]),
    ...(ready ? paragraph(screen, ready, "green") : []),
    ...paragraph(screen, headline(digest), "bold"),
  ];
  const topics = notes(digest, style);
  const labelWidth = Math.max(0, ...topics.map(({ label }) => label.length)) + 2;
  const middle = topics.flatMap((note) => noteLines(note, labelWidth, options));
  const next = nextCommand(digest, style);
  const bottom = next ? [`Next: ${paint(screen, "cyan", inert(next))}`] : [];

  const mailboxes = owingMailboxes(digest);
  // Four rows are reserved: three blank lines between the blocks, and the shell's prompt.
  const rows = screen.height - top.length - middle.length - bottom.length - 4;
  const fitsAll = all || mailboxes.length <= Math.max(FEWEST_MAILBOXES, rows / 2);
  const shown = fitsAll ? Infinity : Math.max(FEWEST_MAILBOXES, Math.floor((rows - 1) / 2));
  const list = mailboxes.slice(0, shown).flatMap((mailbox) => mailboxLines(mailbox, options));
  const left = mailboxes.slice(shown);
  if (left.length > 0) {
    const owed = left.reduce((total, mailbox) => total + liveDebt(mailbox), 0);
    const text = `${counted(left.length, "more mailbox owes", "more mailboxes owe")} ${owed} ` +
      "(coord digest --all)";
    list.push(paint(screen, "dim", fit(`   …  ${text}`, screen.width)));
  }
  return [top, list, middle, bottom].filter((block) => block.length > 0)
    .flatMap((block, i) => i === 0 ? block : ["", ...block]);
}
