import { inert } from "../../core/escape.ts";
import { fit, hanging, pad, widthOf, wrap } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { counted, someOf } from "../../core/words.ts";
import type { Digest, MailboxDigest } from "./types.ts";
import {
  ageText,
  cdCommand,
  headline,
  liveDebt,
  nextCommand,
  noCheckoutText,
  type Note,
  noteEntries,
  notes,
  owing,
  senderText,
  type Spelling,
  subjectText,
  waitText,
} from "./wording.ts";

export interface TerminalOptions {
  screen: Screen;
  spelling: Spelling;
  /** List everything, however many screens it takes. */
  all?: boolean;
  /** A line about a sweeper that is dead or failing. */
  alarm?: string;
}

const INDENT = " ".repeat(6);
const FEWEST_MAILBOXES = 3;

function mailboxLines(mailbox: MailboxDigest, { screen, spelling }: TerminalOptions): string[] {
  const [first, ...others] = mailbox.waiting;
  const room = screen.width - INDENT.length;
  const name = fit(inert(mailbox.name), Math.floor(room / 2));
  const also = first.count > 1 ? ` (+${first.count - 1})` : "";
  const owes = fit(
    inert(` owes ${senderText(first)}${also}: ${subjectText(first)}`),
    room - widthOf(name),
  );
  const age = paint(
    screen,
    first.overdue ? "red" : "yellow",
    pad(ageText(first.age_seconds), 4, "right"),
  );
  // A command is never cut: half of one would run, and go to the wrong place.
  const where = mailbox.path !== null
    ? inert(cdCommand(mailbox.path, spelling))
    : fit(noCheckoutText(mailbox), room);
  const spare = room - widthOf(where);
  const choices = [3, 2, 1].map((most) =>
    inert(`  # also ${someOf(others.map(waitText), most, mailbox.senders - 1)}`)
  ).concat(`  # +${counted(mailbox.senders - 1, "sender")}`);
  const rest = others.length > 0 && choices.find((text) => widthOf(text) <= spare) || "";
  return [
    `${age}  ${paint(screen, "bold", name)}${owes}`,
    INDENT + paint(screen, mailbox.path === null ? "dim" : "cyan", where) +
    paint(screen, "dim", rest),
  ];
}

function noteLines(note: Note, labelWidth: number, { screen, all }: TerminalOptions): string[] {
  const label = pad(note.label, labelWidth);
  const ink = note.needsAttention ? "yellow" : "dim";
  if (!all) {
    return [paint(screen, ink, label) + fit(inert(note.summary), screen.width - labelWidth)];
  }
  return noteEntries(note, Infinity)
    .flatMap((text) => hanging(" ".repeat(labelWidth), inert(text), screen.width))
    .map((line, i) => i === 0 ? paint(screen, ink, label) + line.slice(labelWidth) : line);
}

/** The digest on one screen: as many mailboxes as fit, and a line for how many did not. */
export function renderTerminal(digest: Digest, options: TerminalOptions): string[] {
  const { screen, spelling, alarm, all } = options;
  const top = [
    ...(alarm ? wrap(inert(alarm), screen.width).map((line) => paint(screen, "red", line)) : []),
    ...wrap(headline(digest), screen.width).map((line) => paint(screen, "bold", line)),
  ];
  const topics = notes(digest);
  const labelWidth = Math.max(0, ...topics.map(({ label }) => label.length)) + 2;
  const middle = topics.flatMap((note) => noteLines(note, labelWidth, options));
  const next = nextCommand(digest, spelling);
  const bottom = next ? [`Next: ${paint(screen, "cyan", inert(next))}`] : [];

  const mailboxes = owing(digest);
  // Three blank lines part the blocks, and the shell's prompt takes the last row.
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
