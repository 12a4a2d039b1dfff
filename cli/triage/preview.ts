import { inert, inertLines, revealed, revealedLines } from "../../core/escape.ts";
import { wholeHash } from "../../core/hash.ts";
import { fit, paragraph, widthOf } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { shortened } from "../../core/words.ts";
import type { StagedAcknowledgement } from "../../drafts/acknowledgements/examine.ts";
import { sourceText } from "../../drafts/code/tips.ts";
import { type DraftWithEvidence, versionOf } from "../../drafts/written/examine.ts";
import { hasFound } from "../../drafts/written/findings.ts";
import { verdictText } from "../../drafts/written/verdict.ts";
import { withBodies } from "../../mail/read/thread.ts";
import { unconfirmedElsewhere, withFollowUps } from "../../mail/who/consent.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Mailbox } from "../../mailbox/inboxes.ts";
import { isForPerson, mailboxTitle } from "../../mailbox/kinds.ts";
import { type Message, optionLines, readBody } from "../../mailbox/message.ts";
import { isAttended, likelyMailboxes } from "../../mailbox/scan.ts";
import { dueNote } from "../../questions/wording.ts";
import { type CommandStyle, shortPath } from "../../sweeper/digest/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { evidenceLines, type EvidenceViewOptions, unreadText } from "../views/evidence_view.ts";
import { cutToRows, quoted, threadLines } from "../views/message_view.ts";
import { laterLines, questionBlocks } from "../views/question_view.ts";
import { offeredLines, type OfferOptions } from "../views/written_view.ts";
import type { Row } from "./rows.ts";
import type { Session } from "./session.ts";
import { editKeyFor, editKeysOf, hasUnsent } from "./unsent.ts";

// What is shown of the current row: its question, and what a key would send.

/** What y would send. `key` changes whenever the text does. */
export interface Offer {
  key: string;
  lines: string[];
  /** They are coord's own words, which need not be read to their end. */
  isFixed?: boolean;
  /** They hold the whole thread, which is therefore not shown above them. */
  hasThread?: boolean;
}

/** The mailbox that holds a row, if it is a repository's. */
export function mailboxOf({ list }: Session, row: Row): Mailbox | undefined {
  return list.listed.mail.mailboxes.find(({ name }) => name === row.mailbox);
}

/** The mailbox that a dead letter was probably meant for. */
export function likelyMeant(session: Session, row: Row): string | undefined {
  const mailbox = mailboxOf(session, row);
  return mailbox && !isAttended(mailbox)
    ? likelyMailboxes(session.list.listed.mail.mailboxes)(mailbox)
    : undefined;
}

function placeText(session: Session, row: Row, style: CommandStyle): string {
  const { origin, checkout, machine } = mailboxOf(session, row) ?? {};
  if (isForPerson(row)) return "for you";
  if (machine) return `on ${machine}`;
  if (origin === undefined) return "no checkout";
  return shortPath(origin, style) +
    { present: "", gone: " (gone)", unknown: " (not here)" }[checkout!];
}

/** A rule with the row's id, its checkout and its deadline. */
export function titleLine(session: Session, row: Row, screen: Screen, style: CommandStyle): string {
  const due = row.question && dueNote(row.questions.statusOf(row.question));
  const text = fit(
    inert(`${row.id}  ${placeText(session, row, style)}${due ? `  ${due}` : ""}`),
    screen.width - 4,
  );
  return paint(screen, "dim", "── ") + paint(screen, "bold", text) +
    paint(screen, "dim", ` ${"─".repeat(screen.width - 4 - widthOf(text))}`);
}

function remarksOn(session: Session, row: Row, isWriting: boolean): string[] {
  const { id, question, rejection, written, questions } = row;
  const mailbox = mailboxOf(session, row);
  const likely = likelyMeant(session, row);
  const failure = session.drafting.failures.get(id);
  const isKept = (key: string): boolean => !isWriting && hasUnsent(session.workspace, key);
  return [
    failure && `Drafting failed: ${failure}.`,
    question && questions.approvalOf(question)?.machine &&
    "Another machine says that you approved it. Nothing here vouches for that; w does.",
    rejection !== undefined &&
    `You rejected its draft${rejection ? `: ${shortened(rejection, 500)}` : "."}`,
    isKept(id) && question && "You have begun a reply; r takes it up.",
    (written ? editKeysOf(written) : [editKeyFor(id)]).some(isKept) &&
    "You have begun an edit; e takes it up.",
    question && questions.statusOf(question).returned && "It is back from a snooze.",
    question && forwardedId(question) &&
    `It was forwarded from ${shortened(question.header.forwardedFrom ?? "?", 40)}.`,
    mailbox && !isAttended(mailbox) &&
    `No repository reads ${row.mailbox}${likely ? `; was it meant for ${likely}?` : "."}`,
    question?.flaw && `This counts as debt: ${question.flaw}.`,
  ].filter((remark) => typeof remark === "string");
}

/** The parts of a preview, in their order. */
export function previewBlocks(
  session: Session,
  row: Row,
  screen: Screen,
  isWriting: boolean,
): string[][] {
  const { root } = session.workspace;
  const { questions } = row;
  const message = row.question ?? row.notice ?? row.written?.original;
  const remarks = remarksOn(session, row, isWriting).flatMap((remark) =>
    paragraph(screen, remark, "magenta")
  );
  if (message === undefined) return [remarks];
  const except = row.written?.news;
  return [...questionBlocks(message, { root, questions, screen, except, most: 3 }), remarks];
}

function lastFollowUp({ question, questions }: Row): Message | undefined {
  return question && questions.validFollowUpsOf(question).at(-1);
}

export function lastFollowUpOf(row: Row): string | undefined {
  const last = lastFollowUp(row);
  return last && messageId(last);
}

export function lastFollowUpLines({ workspace }: Session, row: Row, screen: Screen): string[] {
  const last = lastFollowUp(row);
  return last ? laterLines(workspace.root, last, screen) : [];
}

/** Blocks within so many rows. The longest gives way first; if they cannot all begin, the first ones go. */
export function shareRows(all: string[][], rows: number, screen: Screen): string[] {
  const blocks = all.filter(({ length }) => length > 0);
  const total = (most: number): number =>
    blocks.reduce((sum, { length }) => sum + Math.min(length, most), 0);
  let most = Math.max(rows, 1);
  while (most > 3 && total(most) > rows) most--;
  const lines = blocks.flatMap((block) => cutToRows(block, most, screen, "v shows all"));
  return rows < 2 ? lines.slice(0, rows) : cutToRows(lines, rows, screen, "v shows all");
}

function heading(text: string, screen: Screen): string[] {
  return paragraph(screen, text, "bold");
}

export function writtenOffer(root: string, draft: DraftWithEvidence, options: OfferOptions): Offer {
  return { key: `${versionOf(draft)} ${options.edit}`, lines: offeredLines(root, draft, options) };
}

export function acknowledgementOffer(
  { text, to = "?", status, reason }: StagedAcknowledgement,
  screen: Screen,
): Offer {
  const title = status === "ready"
    ? `To ${to}: an acknowledgement, in fixed words`
    : `This acknowledgement cannot be released: ${reason}`;
  const body = status === "ready" ? text.slice(parseFrontMatter(text).bodyStart) : text;
  return {
    key: text,
    isFixed: true,
    lines: [
      ...heading(title, screen),
      ...quoted(inertLines(body).filter(Boolean), screen, "green"),
    ],
  };
}

/** What y does about a verdict, in the words of its hint; undefined if it does nothing. */
export function stepFor({ finding, written }: Partial<Row>): string | undefined {
  if (!finding || finding.isOutdated || written) return undefined;
  return finding.kind === "change"
    ? "approve"
    : finding.kind === "elsewhere"
    ? `forward to ${inert(finding.to!)}`
    : undefined;
}

function findingLines({ question, finding }: Row, options: EvidenceViewOptions): string[] {
  if (finding === undefined) return [];
  const { screen } = options;
  const { author, file, text, findings, evidence, isOutdated } = finding;
  const unread = unreadText(file.fields);
  // The question's own options have the digits.
  const mark = (i: number): string => question?.header.options ? "-" : `${i + 1}:`;
  const words = [text, ...finding.options.map((option, i) => `${mark(i)} ${option}`), findings]
    .filter(Boolean);
  return [
    ...heading(
      `${author} says that this ${verdictText(finding)}, from ${sourceText(file.fields)}:`,
      screen,
    ),
    ...quoted(words.flatMap(revealedLines), screen, "cyan"),
    ...hasFound(finding) ? evidenceLines(evidence, options) : [],
    ...unread ? paragraph(screen, unread, "dim") : [],
    ...isOutdated
      ? paragraph(screen, "That is outdated: its thread or the code has changed since.", "magenta")
      : [],
  ];
}

/** A verdict with its findings. What would be approved comes before it, whole. */
export function findingOffer(
  workspace: Workspace,
  row: Row,
  options: EvidenceViewOptions & { isApproving: boolean },
): Offer {
  const { screen, isApproving } = options;
  const { id, mailbox, question, questions } = row;
  const thread = isApproving ? withFollowUps(questions, question!) : [];
  const caution = isApproving &&
    unconfirmedElsewhere(workspace, { to: mailbox }, `coord approve ${id}`);
  const lines = [
    ...thread.flatMap((message) => {
      const { header } = message;
      const body = orNull(readBody(workspace.root, message))?.text ?? "";
      const title = message === question ? [] : paragraph(
        screen,
        `Follow-up from ${header.from ?? "?"}${
          header.draftedBy ? `, drafted by ${header.draftedBy}` : ""
        }:`,
        "magenta",
      );
      return [
        ...title,
        ...quoted(
          [revealed(header.subject ?? ""), ...revealedLines(body), ...optionLines(header)],
          screen,
        ),
      ];
    }),
    ...findingLines(row, options),
    ...caution ? paragraph(screen, caution, "magenta") : [],
  ];
  return { key: `${id} ${wholeHash(lines.join())}`, lines, hasThread: isApproving };
}

export function replyOffer(
  workspace: Workspace,
  { id, mailbox, question }: Row,
  { body, choice }: { body: string; choice?: number },
  screen: Screen,
): Offer {
  const { from = "?", options = [] } = question!.header;
  const text = choice === undefined ? body : options[choice - 1] ?? "";
  const caution = unconfirmedElsewhere(workspace, { to: from, inReplyTo: id });
  const what = choice === undefined ? "your reply" : `option ${choice}`;
  return {
    key: `${id} ${choice} ${text}`,
    lines: [
      ...heading(`To ${from}: ${what}, as ${mailboxTitle(mailbox)}`, screen),
      ...quoted(revealedLines(text), screen, "green"),
      ...caution ? paragraph(screen, caution, "magenta") : [],
    ],
  };
}

/** The whole thread, and the line at which the row's own question starts. */
export function threadDocument(
  root: string,
  { question, notice, written, questions }: Row,
  screen: Screen,
): { lines: string[]; start: number } {
  const message = question ?? notice ?? written?.original;
  if (message === undefined) return { lines: [], start: 0 };
  const id = messageId(message);
  const lines = threadLines(
    withBodies(root, { messages: questions.threadOf(message), statusOf: questions.statusOf }),
    screen,
  );
  const start = lines.findIndex((line) => line.startsWith(id) || line.startsWith(`\x1b[1m${id}`));
  return { lines: [...lines, ""], start: Math.max(0, start) };
}
