// The page that v and Enter open: the whole conversation, the draft, and each file that it cites.
import { orNull } from "../../core/measured.ts";
import type { Screen } from "../../core/screen.ts";
import { evidenceIn, type Quote } from "../../drafts/code/evidence.ts";
import { type Row, threadStartOf } from "../../drafts/triage_rows.ts";
import { objectionOf } from "../../drafts/written/second_reading.ts";
import { withBody } from "../../mail/read/show.ts";
import { messageId } from "../../mailbox/id.ts";
import { changedFileLines, citedFiles } from "../views/evidence_view.ts";
import { workDiffLines } from "../views/landing_view.ts";
import { threadLines } from "../views/message_view.ts";
import type { Page } from "./pane.ts";
import { pageOf } from "./preview.ts";
import type { Session } from "./session.ts";

/** How many lines above a citation are shown when the reader jumps to it. */
const LEAD_IN = 2;

/** The whole conversation, and the line at which the row's own question starts. */
function conversationLines(
  root: string,
  row: Row,
  screen: Screen,
): { lines: string[]; start: number } {
  const { threads } = row;
  const message = threadStartOf(row);
  if (message === undefined) return { lines: [], start: 0 };
  const id = messageId(message);
  const lines = threadLines(
    threads.conversationOf(message).map((one) => withBody(root, threads.statusOf(one))),
    screen,
  );
  const start = lines.findIndex((line) => line.startsWith(id) || line.startsWith(`\x1b[1m${id}`));
  return { lines, start: Math.max(0, start) };
}

/** What a row's objection and its draft or verdict cite. */
function quotesOf({ written, finding }: Row): Quote[] {
  const draft = written ?? finding;
  if (draft === undefined) return [];
  return [objectionOf(draft.secondReading) ?? "", draft.file.body]
    .flatMap((text) => orNull(evidenceIn(text, draft.code))?.quotes ?? []);
}

/**
 * Builds the reader's page. It has the same key as the row's usual page, so having read either
 * counts for both.
 */
export function readerPage(
  session: Session,
  row: Row,
  screen: Screen,
  startsAtCode: boolean,
): Page {
  const page = pageOf(session, row, { screen, more: "see below", isWriting: false });
  const conversation = conversationLines(session.workspace.root, row, screen);
  const head = conversation.lines.length > 0 ? [...conversation.lines, ""] : [];
  const draft = row.written ?? row.finding;
  let lines = [...head, ...page.lines.slice(page.threadEnd)];
  const files: Page["files"] = [];
  const citations: number[] = [];
  for (const { path, rows, citedRows } of citedFiles(quotesOf(row), screen)) {
    files.push({ path, line: lines.length });
    citations.push(...citedRows.map((at) => lines.length + at - LEAD_IN));
    lines = lines.concat(rows);
  }
  const diffs = row.unlanded
    ? workDiffLines(session.workspace, row.unlanded, screen)
    : draft
    ? changedFileLines(draft, { screen })
    : [];
  const landmarks = [conversation.start, ...citations, ...diffs.length > 0 ? [lines.length] : []];
  return {
    ...page,
    lines: lines.concat(diffs),
    threadEnd: conversation.lines.length,
    required: { start: conversation.start, end: head.length + page.required.end - page.threadEnd },
    landmarks: landmarks.sort((a, b) => a - b),
    files: [...files, { path: "", line: lines.length }],
    opensAt: startsAtCode && (row.unlanded ? landmarks[1] : citations[0]) || conversation.start,
  };
}

/**
 * The lines under a text in the editor: the conversation, and what the person is correcting from.
 */
export function editorNotes(session: Session, row: Row): string[] {
  const screen = { width: 76, height: Infinity, colour: false };
  const page = pageOf(session, row, { screen, more: "v in triage shows all", isWriting: true });
  const { lines } = conversationLines(session.workspace.root, row, screen);
  return row.written ?? row.finding ? [...lines, "", ...page.lines.slice(page.threadEnd)] : lines;
}
