import { counted } from "../../core/words.ts";
import { markdownCode, markdownText } from "./escape_markup.ts";
import { type Note, noteEntries, notes } from "./notes.ts";
import type { Digest, MailboxDigest } from "./types.ts";
import {
  ageText,
  cdCommand,
  type CommandStyle,
  dateline,
  headline,
  MOST_SAVED,
  nextCommand,
  owingMailboxes,
  preparedText,
  readyText,
  senderText,
  subjectText,
  type UrgentList,
  urgentLists,
} from "./wording.ts";

/** A Markdown list item, escaped so that its text cannot start a heading or a nested list. */
function item(text: string): string {
  return `- ${markdownText(text).trimStart().replace(/^(\d*)([-+.)=])/, "$1\\$2")}`;
}

function mailboxLines(mailbox: MailboxDigest, style: CommandStyle): string[] {
  const { name, path, machine, senders, waiting } = mailbox;
  const where = machine
    ? `: on ${markdownText(machine)}`
    : path === null
    ? ""
    : `: ${markdownCode(cdCommand(path, style))}`;
  const waits = waiting.map((wait) =>
    `  - ${ageText(wait.age_seconds)}, ${markdownText(senderText(wait))}: ` +
    `${markdownText(subjectText(wait))} (\`${wait.id}\`)` +
    (wait.count > 1 ? `, and ${wait.count - 1} more` : "")
  );
  const unlisted = senders - waiting.length;
  if (unlisted > 0) waits.push(`  - and ${counted(unlisted, "more sender")}`);
  return [`- **${markdownText(name)}**${where}`, ...waits];
}

function urgentLines({ title, count, rows }: UrgentList): string[] {
  const more = count > rows.length ? [`- and ${count - rows.length} more`] : [];
  return [
    `## ${title}`,
    "",
    ...rows.map(({ item: { id }, when, text }) => `${item(`${when}, ${text}`)} (\`${id}\`)`),
    ...more,
    "",
  ];
}

function noteLines(note: Note): string[] {
  const entries = noteEntries(note, MOST_SAVED)
    .map(({ text, command }) => item(text) + (command ? ` ${markdownCode(command)}` : ""));
  return ["", `## ${note.label}`, "", ...entries];
}

/** Renders the digest as Markdown, as it is saved in `digest.md`. */
export function renderMarkdown(digest: Digest, style: CommandStyle): string {
  const lead = [readyText(digest), headline(digest)].filter(Boolean).join(" ");
  const lines = [
    "# coord digest",
    "",
    ...digest.prepared ? [markdownText(preparedText(digest.prepared)), ""] : [],
    ...urgentLists(digest).flatMap(urgentLines),
    `**${lead}**`,
    "",
    dateline(digest),
  ];
  const next = nextCommand(digest, style);
  if (next) lines.push("", `Next: ${markdownCode(next)}`);
  const mailboxes = owingMailboxes(digest);
  if (mailboxes.length > 0) lines.push("", "## Open first", "");
  lines.push(...mailboxes.slice(0, MOST_SAVED).flatMap((one) => mailboxLines(one, style)));
  const left = mailboxes.length - MOST_SAVED;
  if (left > 0) lines.push(`- and ${counted(left, "more mailbox", "more mailboxes")}`);
  return `${[...lines, ...notes(digest, style).flatMap(noteLines)].join("\n")}\n`;
}
