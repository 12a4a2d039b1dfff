import { shortAge } from "../../core/duration.ts";
import { inert } from "../../core/escape.ts";
import { fit, pad, paragraph, widthOf } from "../../core/layout.ts";
import { type Ink, paint, type Screen } from "../../core/screen.ts";
import { shortened } from "../../core/words.ts";
import type { Listed, Row } from "../../drafts/triage_rows.ts";
import { isHeld } from "../../drafts/written/examine.ts";
import { objectionOf } from "../../drafts/written/second_reading.ts";
import type { Verdict } from "../../drafts/written/verdict.ts";
import { workText } from "../../mail/board/work.ts";
import { isForPerson, mailboxTitle } from "../../mailbox/kinds.ts";
import { pressingDeadline } from "../../questions/urgency.ts";
import { shortDue } from "../../questions/wording.ts";
import type { List } from "./list.ts";
import type { Session } from "./session.ts";

// Renders triage's list, its heading and the board.

interface Cells {
  when: string;
  who: string;
  subject: string;
  tags: string[];
  isLate: boolean;
}

const LANDING_TAGS = {
  "no-commit": "no commit",
  "on-branch": "not merged",
  "unknown": "landed?",
  "merged": "merged",
};

function verdictTag({ kind, to = "" }: Verdict): string {
  return kind === "elsewhere"
    ? inert(`ask ${shortened(to, 20)}`)
    : kind === "unknown"
    ? "no answer"
    : kind;
}

function tagsOf({ drafting, list }: Session, row: Row): string[] {
  const { id, thread, written, acknowledgement, rejection, finding } = row;
  const draft = written &&
    (written.status !== "ready"
      ? written.status
      : isHeld(written.file) && !thread
      ? "held"
      : "draft");
  const isDisputed = objectionOf((written ?? finding)?.secondReading) !== undefined;
  return [
    isDisputed && !drafting.busy.has(id) && "disputed",
    drafting.busy.has(id)
      ? "drafting"
      : draft ?? (drafting.failures.has(id)
        ? "failed"
        : finding
        ? finding.outdated ? "outdated" : verdictTag(finding)
        : rejection !== undefined && "rejected"),
    row.notice && "notice",
    row.unlanded && LANDING_TAGS[row.unlanded.landing.state],
    thread?.kind === "order" && (thread.state === "claimed" ? "taken" : "order"),
    thread?.approval && (thread.approval.machine ? "approved?" : "approved"),
    thread?.state === "snoozed" && "snoozed",
    thread?.waitsOn === "asker" && "asked back",
    thread && thread.followUps.length > 0 && "follow-up",
    list.unvisited.has(id) && "new",
    thread?.request.header.options && "options",
    thread?.returnedAt !== undefined && "returned",
    acknowledgement && "ack",
  ].filter((tag) => typeof tag === "string");
}

function cellsOf(session: Session, row: Row): Cells {
  const { thread, written, acknowledgement, mailbox, threads } = row;
  const due = thread && pressingDeadline(thread, threads.now);
  const message = (thread ?? row.unlanded?.thread)?.request ?? row.notice;
  const [from, to] = message
    ? [message.header.from ?? "?", mailbox]
    : [mailbox, (written ?? acknowledgement)!.to ?? "?"];
  const age = message?.age ?? written?.age;
  return {
    when: due !== undefined
      ? shortDue(due, threads.now).replace("due ", "")
      : age
      ? shortAge(age)
      : "?",
    who: inert(`${shortened(from, 60)} → ${mailboxTitle(to)}`),
    subject: inert(shortened(message?.header.subject ?? written?.subject ?? "", 300)),
    tags: tagsOf(session, row),
    isLate: due !== undefined,
  };
}

const TAG_INKS: Record<string, Ink> = {
  draft: "green",
  held: "green",
  drafting: "cyan",
  disputed: "red",
  failed: "red",
  stale: "red",
  ack: "dim",
};

/**
 * Renders the rows from `top` up to `end`. The cursor is marked with ">" and the selection with
 * "*", so that neither needs colour.
 */
export function rowLines(session: Session, [top, end]: [number, number], screen: Screen): string[] {
  const { list } = session;
  const { width } = screen;
  const rows = list.rows.slice(top, end);
  const cells = rows.map((row) => cellsOf(session, row));
  const widest = (texts: string[]): number => Math.max(0, ...texts.map(widthOf));
  const whenWidth = Math.max(3, widest(cells.map(({ when }) => when)));
  const whoWidth = Math.min(widest(cells.map(({ who }) => who)), Math.floor(width / 3));
  const gap = width < 60 ? " " : "  ";
  return cells.map(({ when, who, subject, tags, isLate }, i) => {
    const isCurrent = top + i === list.at;
    const shown = tags.slice(0, width < 60 ? 1 : 2);
    const room = Math.max(
      1,
      width - 3 - whenWidth - whoWidth - 2 * gap.length - widthOf(shown.join(" ")) -
        Number(shown.length > 0),
    );
    const ink = (ink: Ink | undefined, text: string): string =>
      paint(screen, isCurrent ? undefined : ink, text);
    const line = `${isCurrent ? ">" : " "}${list.selected.has(rows[i].id) ? "*" : " "} ` +
      ink(isLate ? "red" : "dim", pad(when, whenWidth, "right")) + gap +
      ink(isForPerson(rows[i]) ? "bold" : undefined, pad(fit(who, whoWidth), whoWidth)) + gap +
      [pad(fit(subject, room), room), ...shown.map((tag) => ink(TAG_INKS[tag] ?? "magenta", tag))]
        .join(" ");
    return paint(screen, isCurrent ? "inverse" : undefined, line);
  });
}

/** The counts in the heading. They change only when the mail is read again. */
export function countsText({ rows, snoozeEnds, mail }: Listed): string[] {
  const some = (count: number, words: string): string[] => count > 0 ? [`${count} ${words}`] : [];
  return [
    ...mail.complete ? [] : ["incomplete"],
    ...some(rows.filter(isForPerson).length, "for you"),
    ...some(rows.filter(({ written }) => written).length, "drafted"),
    ...some(snoozeEnds.length, "snoozed"),
  ];
}

export function headLine({ list, drafting }: Session, counts: string[], screen: Screen): string {
  const { rows, at, filter, selected, scope, landings } = list;
  const unlanded = list.all.length - list.listed.rows.length;
  const facts = [
    selected.size > 0 && `${selected.size} selected`,
    filter !== "" && `filter: ${inert(filter)}`,
    drafting.busy.size > 0 && `${drafting.busy.size} drafting`,
    ...counts,
    unlanded > 0 && `${unlanded} not landed`,
    landings.waiting > 0 && `asking git about ${landings.waiting}`,
  ].filter(Boolean).join(", ");
  const title = `coord ${scope.onlyDrafts ? "review" : "triage"} (${
    Math.min(at + 1, rows.length)
  }/${rows.length})`;
  return paint(screen, "bold", title) + fit(facts && `  ${facts}`, screen.width - title.length);
}

export function emptyText({ filter, scope, landings, listed: { mail, snoozeEnds } }: List): string {
  if (landings.waiting > 0) return "Asking git whether the work has landed.";
  if (filter !== "") return "Nothing fits the filter. Esc clears it.";
  if (scope.onlyDrafts) {
    return "No drafts are waiting. t shows the questions, where p has one drafted.";
  }
  return `Nothing needs a decision${mail.complete ? "" : " in the mail that could be read"}` +
    `${
      snoozeEnds.length > 0 ? `, but for ${snoozeEnds.length} snoozed` : ""
    }. New mail shows here as it comes.`;
}

/** Renders the board: the repositories whose agents have work, most urgent first. */
export function boardLines(list: List, height: number, screen: Screen): string[] {
  const { board, onBoard } = list;
  if (board.length === 0) return paragraph(screen, "No repository has work.");
  const top = Math.max(0, Math.min(onBoard - height + 2, board.length - height));
  const shown = board.slice(top, top + height);
  const width = Math.max(...shown.map(({ mailbox }) => widthOf(inert(mailbox))));
  return shown.map((work, i) => {
    const isCurrent = top + i === onBoard;
    const due = work.due === undefined ? "" : `; ${shortDue(work.due, list.listed.mail.now)}`;
    const text = `${isCurrent ? ">" : " "} ${pad(inert(work.mailbox), width)}  ${
      inert(workText(work))
    }${due}`;
    return paint(screen, isCurrent ? "inverse" : undefined, fit(text, screen.width));
  });
}
