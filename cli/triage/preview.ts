import { inert, inertLines, revealedLines } from "../../core/escape.ts";
import { fit, paragraph, widthOf } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { shortened } from "../../core/words.ts";
import type { StagedAcknowledgement } from "../../drafts/acknowledgements/examine.ts";
import { changesFingerprint, changesNamedIn } from "../../drafts/code/changes.ts";
import { type Row, threadMessagesOf, threadStartOf } from "../../drafts/triage_rows.ts";
import { versionOf } from "../../drafts/written/examine.ts";
import { objectionOf } from "../../drafts/written/second_reading.ts";
import type { Unlanded } from "../../mail/landing/ended_work.ts";
import { unconfirmedElsewhere } from "../../mail/who/consent.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Mailbox } from "../../mailbox/inboxes.ts";
import { isForPerson, mailboxTitle } from "../../mailbox/kinds.ts";
import { pathOf } from "../../mailbox/message.ts";
import { isAttended, likelyMailboxes } from "../../mailbox/scan.ts";
import { dueNote } from "../../questions/wording.ts";
import { type CommandStyle, shortPath } from "../../sweeper/digest/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { EvidenceViewOptions } from "../views/evidence_view.ts";
import { exchangeLines } from "../views/exchange_view.ts";
import { landingLines } from "../views/landing_view.ts";
import { quoted } from "../views/message_view.ts";
import { verdictCodeLines, verdictLines } from "../views/verdict_view.ts";
import { DISPUTED, doubtAbout, offeredLines } from "../views/agent_draft_view.ts";
import { markOf } from "./disk_mark.ts";
import type { Confirming } from "./mode.ts";
import type { Page } from "./pane.ts";
import type { Session } from "./session.ts";
import { editKeyFor, editKeysOf, hasUnsent } from "./unsent.ts";

// Builds the preview of the current row: its thread, and what a key would send.

/**
 * The part of a page that shows what y would send or approve. `key` changes whenever its text does.
 */
interface Offer extends Pick<Page, "key" | "lines" | "doubt"> {
  /** Code that follows those lines, and need not be read. */
  optional?: string[];
}

/** The mailbox that a row belongs to. Undefined for the person's own mail. */
export function mailboxOf({ list }: Session, row: Row): Mailbox | undefined {
  return list.listed.mail.mailboxes.find(({ name }) => name === row.mailbox);
}

/** For a row in a mailbox that no repository reads, the mailbox that its sender probably meant. */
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

/** A horizontal line with the row's id, checkout and deadline. */
export function titleLine(session: Session, row: Row, screen: Screen, style: CommandStyle): string {
  const due = row.thread && dueNote(row.threads.statusOf(row.thread.request));
  const text = fit(
    inert(`${row.id}  ${placeText(session, row, style)}${due ? `  ${due}` : ""}`),
    screen.width - 4,
  );
  return paint(screen, "dim", "── ") + paint(screen, "bold", text) +
    paint(screen, "dim", ` ${"─".repeat(screen.width - 4 - widthOf(text))}`);
}

function remarksOn(session: Session, row: Row, isWriting: boolean): string[] {
  const { id, thread, rejection, written } = row;
  const question = thread?.request;
  const mailbox = mailboxOf(session, row);
  const likely = likelyMeant(session, row);
  const failure = session.drafting.failures.get(id);
  const isKept = (key: string): boolean => !isWriting && hasUnsent(session.workspace, key);
  return [
    failure && `Drafting failed: ${failure}.`,
    thread?.approval?.machine &&
    "Another machine says that you approved it. Nothing here vouches for that; w does.",
    rejection !== undefined &&
    `You rejected its draft${rejection ? `: ${shortened(rejection, 500)}` : "."}`,
    isKept(id) && question && "You have begun a reply; r takes it up.",
    (written ? editKeysOf(written) : [editKeyFor(id)]).some(isKept) &&
    "You have begun an edit; e takes it up.",
    thread?.returnedAt !== undefined && "It is back from a snooze.",
    thread?.waitsOn === "asker" &&
    `It waits for ${shortened(question?.header.from ?? "?", 40)} to answer the question back.`,
    thread?.kind === "order" && !thread.isAuthorised &&
    `It is an order that you have not approved${
      thread.state === "claimed" ? ", and an agent has taken it" : ""
    }.`,
    question && forwardedId(question) &&
    `It was forwarded from ${shortened(question.header.forwardedFrom ?? "?", 40)}.`,
    mailbox && !isAttended(mailbox) &&
    `No repository reads ${row.mailbox}${likely ? `; was it meant for ${likely}?` : "."}`,
    question?.flaw && `This counts as debt: ${question.flaw}.`,
  ].filter((remark) => typeof remark === "string");
}

function heading(text: string, screen: Screen): string[] {
  return paragraph(screen, text, "bold");
}

function acknowledgementOffer(
  { text, to = "?", status, reason }: StagedAcknowledgement,
  screen: Screen,
): Offer {
  const title = status === "ready"
    ? `To ${to}: an acknowledgement, in fixed words`
    : `This acknowledgement cannot be released: ${reason}`;
  const body = status === "ready" ? text.slice(parseFrontMatter(text).bodyStart) : text;
  return {
    key: text,
    lines: [
      ...heading(title, screen),
      ...quoted(inertLines(body).filter(Boolean), screen, "green"),
    ],
  };
}

/** What y does about a row's verdict, in the words of its hint. Undefined if y does nothing. */
export function stepFor(
  { finding, written }: Pick<Row, "finding" | "written">,
): string | undefined {
  if (!finding || finding.outdated || written) return undefined;
  return finding.kind === "change"
    ? "approve"
    : finding.kind === "elsewhere"
    ? `forward to ${inert(finding.to!)}`
    : undefined;
}

function replyOffer(
  workspace: Workspace,
  { id, mailbox, thread }: Row,
  { body, choice }: { body: string; choice?: number },
  screen: Screen,
): Offer {
  const { from = "?", options = [] } = thread!.request.header;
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

function workOffer(
  workspace: Workspace,
  unlanded: Unlanded,
  { screen, confirming }: PageOptions,
): Offer {
  const { mailbox } = unlanded.thread.request;
  return {
    key: `${JSON.stringify(unlanded.landing)} ${confirming?.body}`,
    lines: confirming
      ? [
        ...heading(`To ${mailbox}: the request again, approved, with your words`, screen),
        ...quoted(revealedLines(confirming.body), screen, "green"),
      ]
      : landingLines(workspace, unlanded, screen),
  };
}

function findingOffer(workspace: Workspace, row: Row, options: PageOptions): Offer {
  const { id, mailbox, thread, finding } = row;
  const approves = isApproving(row, options.confirming);
  const caution = approves &&
    unconfirmedElsewhere(workspace, { to: mailbox }, `coord approve ${id}`);
  const hasOwnOptions = thread?.request.header.options !== undefined;
  return {
    key: `${approves} ${finding?.file.text} ${finding && changesFingerprint(finding.changes)}`,
    lines: [
      ...finding ? verdictLines(finding, { ...options, hasOwnOptions }) : [],
      ...caution ? paragraph(options.screen, caution, "magenta") : [],
    ],
    optional: finding && verdictCodeLines(finding, options),
    doubt: objectionOf(finding?.secondReading) === undefined ? undefined : DISPUTED,
  };
}

function isApproving(row: Row, confirming?: Confirming): boolean {
  const followsVerdict = confirming === undefined || confirming.what === "doubted";
  return followsVerdict ? stepFor(row) === "approve" : confirming.what === "approval";
}

function offerOf(workspace: Workspace, row: Row, options: PageOptions): Offer | undefined {
  const { written, acknowledgement, finding } = row;
  const { screen, confirming } = options;
  if (row.unlanded) return workOffer(workspace, row.unlanded, options);
  if (confirming?.what === "reply") return replyOffer(workspace, row, confirming, screen);
  if (isApproving(row, confirming) || (finding && !written)) {
    return findingOffer(workspace, row, options);
  }
  if (written === undefined) {
    return acknowledgement && acknowledgementOffer(acknowledgement, screen);
  }
  const { body } = confirming?.what === "edit" ? confirming : written;
  // An edit can name other files than its draft did.
  const changes = body === written.body ? written.changes : changesNamedIn(body, written.code);
  const draft = { ...written, body, changes };
  return {
    key: `${versionOf(draft)} ${confirming?.what === "edit"} ${body}`,
    lines: offeredLines(workspace.root, draft, options),
    doubt: doubtAbout(draft),
  };
}

/**
 * A string that changes when a message joins a row's thread, or one of the thread's files is
 * edited.
 */
export function threadKeyOf({ root }: Workspace, row: Row): string {
  const messages = threadMessagesOf(row);
  return `${row.id} ${messages.map(messageId)} ${markOf(messages.map((one) => pathOf(root, one)))}`;
}

export interface PageOptions extends EvidenceViewOptions {
  confirming?: Confirming;
  /** The person is writing in this row, and needs no reminder of an unsent text. */
  isWriting: boolean;
}

function pageOfRow(session: Session, row: Row, options: PageOptions): Page {
  const { workspace } = session;
  const { screen, confirming, isWriting } = options;
  const message = threadStartOf(row);
  const isExact = isApproving(row, confirming) || (row.unlanded && confirming) !== undefined;
  const view = { root: workspace.root, threads: row.threads, screen, isExact };
  const thread = message ? exchangeLines(message, { ...view, news: row.written?.news }) : [];
  const remarks = remarksOn(session, row, isWriting).flatMap((one) =>
    paragraph(screen, one, "magenta")
  );
  const offer = offerOf(workspace, row, options);
  const threadKey = threadKeyOf(workspace, row);
  const required = [...thread, ...remarks, ...offer?.lines ?? []];
  return {
    key: `${threadKey} ${offer?.key}`,
    lines: [...required, ...offer?.optional ?? []],
    threadKey,
    threadEnd: thread.length,
    required: { start: 0, end: required.length },
    isApproving: isExact,
    doubt: offer?.doubt,
    // A thread that has been read stays in sight, except above something that the person must
    // confirm.
    opensAt: confirming ? undefined : 0,
  };
}

/** What is shown of a row. An approval of several rows shows each of them, one below another. */
export function pageOf(session: Session, row: Row, options: PageOptions): Page {
  const [first, ...others] = options.confirming?.rows ?? [row];
  return others.reduce((page, other) => {
    const next = pageOfRow(session, other, options);
    const lines = [
      ...page.lines.slice(0, page.required.end),
      ...heading(`── ${other.id}, for ${other.mailbox}`, options.screen),
      ...next.lines.slice(0, next.required.end),
    ];
    return {
      ...page,
      key: `${page.key} ${next.key}`,
      lines,
      required: { start: 0, end: lines.length },
    };
  }, pageOfRow(session, first, options));
}
