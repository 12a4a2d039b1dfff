import { ageSeconds, shortAge, shortDuration } from "../../core/duration.ts";
import { revealed, revealedLines } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { paragraph } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import type { Screen } from "../../core/screen.ts";
import { localTime } from "../../core/time.ts";
import { evidenceIn, NO_SUCH_FILE } from "../../drafts/code/evidence.ts";
import { type AgentDraft, type DraftWithEvidence, isHeld } from "../../drafts/written/examine.ts";
import { objectionOf } from "../../drafts/written/second_reading.ts";
import { messageId } from "../../mailbox/id.ts";
import { isRepositoryMailbox, mailboxTitle } from "../../mailbox/kinds.ts";
import { optionLines, sourceText } from "../../mailbox/message.ts";
import type { HeldMessage } from "../../mailbox/outbox.ts";
import {
  changedFileLines,
  evidenceLines,
  type EvidenceViewOptions,
  objectionLines,
  unreadText,
  unseenEvidence,
} from "./evidence_view.ts";
import { exchangeLines } from "./exchange_view.ts";
import { quoted } from "./message_view.ts";

export const DISPUTED = "It is disputed";

const ARTICLES: Record<AgentDraft["kind"], string> = {
  "answer": "an answer",
  "follow-up": "a follow-up",
  "question": "a question",
  "notice": "a notice",
  "broadcast": "a broadcast",
  "order": "an order",
};

/**
 * Says who wrote a draft, and from which commit. For held mail that is only what its file claims.
 */
function authorText({ author, file, kind, letter, code, threads }: DraftWithEvidence): string {
  const { commit, branch, tree } = file.fields;
  const asks = letter?.inReplyTo && letter.replyExpected ? " that expects a reply" : "";
  // A draft that names no branch was written in the checkout itself, so uncommitted changes may
  // have shaped it.
  const changes = tree === "dirty" && branch === undefined ? " with uncommitted changes" : "";
  const age = code.known
    ? ` (${shortDuration(Math.max(0, threads.now - code.value.committedAt()))} old)`
    : "";
  const from = commit === undefined ? "" : ` from ${sourceText(file.fields)}${age}${changes}`;
  return `${ARTICLES[kind]}${asks}, drafted by ${author}${from}`;
}

/** Warnings that the person should see before sending a draft. */
function cautionsOn(root: string, draft: DraftWithEvidence): string[] {
  const { status, reason, to } = draft;
  const isNew = status !== "stale" && isRepositoryMailbox(to) && !exists(`${root}/${to}`);
  return [
    status === "stale" && `It cannot be sent: ${reason}.`,
    status === "outdated" && `It is outdated: ${reason}.`,
    draft.file.fields["had-ended"] === "yes" && "What it replies to had ended when it was written.",
    isNew && `There is no mailbox ${to} yet; sending makes it.`,
  ].filter((caution) => caution !== false);
}

/** A draft's subject and whole body, with invisible characters spelled out. */
function writtenText({ subject, letter, body }: AgentDraft, screen: Screen): string[] {
  const { due, choice, keepOpen } = letter ?? {};
  const keys = [
    revealed(`subject: ${subject}`),
    due !== undefined && `due: ${localTime(due)}`,
    choice !== undefined && `choice: ${choice}`,
    keepOpen === true && "keep-open: yes",
  ].filter((line) => line !== false);
  return quoted([...keys, ...revealedLines(body), ...optionLines(letter ?? {})], screen, "green");
}

/** Everything that the person must have seen before a draft is sent. */
export function offeredLines(
  root: string,
  draft: DraftWithEvidence,
  options: EvidenceViewOptions,
): string[] {
  const { screen } = options;
  const { to, body, code, file: { fields, body: drafted } } = draft;
  const edited = body === drafted ? "" : ", and edited by you";
  const fellowLines = (when: string, otherHeld: HeldMessage[]): string[] =>
    otherHeld.flatMap(({ id, body }) => [
      ...paragraph(screen, `${when} it, ${draft.from} wrote ${id}, which is held too:`, "magenta"),
      ...quoted(revealedLines(body), screen),
    ]);
  const { before = [], after = [] } = Object.groupBy(
    draft.otherHeld,
    ({ path }) => path < draft.file.path ? "before" : "after",
  );
  const unread = fields.branch && unreadText(fields);
  return [
    ...fellowLines("Before", before),
    ...objectionLines(draft, options),
    ...paragraph(screen, `To ${mailboxTitle(to)}: ${authorText(draft)}${edited}`, "bold"),
    ...writtenText(draft, screen),
    ...evidenceLines(evidenceIn(body, code), options),
    ...changedFileLines(draft, options),
    ...unread ? paragraph(screen, unread, "dim") : [],
    ...fellowLines("After", after),
    ...cautionsOn(root, draft).flatMap((caution) => paragraph(screen, caution, "magenta")),
  ];
}

/** An agent's draft as a command prints it. It has the same parts as on triage's screen. */
export function agentDraftLines(
  root: string,
  draft: DraftWithEvidence,
  options: EvidenceViewOptions,
): string[] {
  const { screen } = options;
  const { id, from, original, threads, news } = draft;
  const title = (text: string): string[] =>
    paragraph(screen, `Draft ${id} of ${from}${text}`, "bold");
  if (original === undefined) return [...title("."), ...offeredLines(root, draft, options)];
  const asked = messageId(original);
  return [
    ...title(`, on ${asked} from ${original.header.from ?? "?"}, ${shortAge(original.age)} old:`),
    ...exchangeLines(original, { root, threads, screen, news, isExact: true }),
    ...offeredLines(root, draft, options),
  ];
}

/**
 * An agent's draft as JSON. With `isHidden`, the fields that only a person may read before it is
 * sent are null.
 */
export function agentDraftJson(
  draft: DraftWithEvidence,
  isHidden: boolean,
): Record<string, unknown> {
  const { id, from, to, original, age, file, status, reason, kind, subject, body, author } = draft;
  const { quotes, missingFiles = [] } = (isHidden ? null : orNull(evidenceIn(body, draft.code))) ??
    {};
  const changed = new Set(orNull(draft.changes)?.map(({ path }) => path));
  const missing = quotes?.filter(({ fault }) => fault === NO_SUCH_FILE).map(({ path }) => path);
  return {
    id,
    from,
    to,
    action: "written",
    message: original ? messageId(original) : null,
    age_seconds: ageSeconds(age),
    path: file.path,
    status,
    // The reason for an outdated draft names its files.
    reason: isHidden && status === "outdated"
      ? "its thread or its code has changed"
      : reason ?? null,
    kind,
    subject: isHidden ? null : subject,
    body: isHidden ? null : body,
    author,
    held: isHeld(file),
    branch: file.fields.branch ?? null,
    commit: file.fields.commit ?? null,
    dirty: file.fields.tree === undefined ? null : file.fields.tree === "dirty",
    missing_files: missing
      ? [...new Set([...missing, ...missingFiles])].sort((a, b) =>
        body.indexOf(a) - body.indexOf(b)
      )
      : null,
    citations: quotes?.map(({ path, start, end, file, fault }) => (
      {
        path,
        start,
        end,
        status: file && changed.has(path) ? "changed" : fault ? "missing" : "found",
      }
    )) ?? null,
    second_reader: draft.secondReading?.result ?? null,
    objection: isHidden ? null : objectionOf(draft.secondReading) ?? null,
  };
}

/**
 * Why sending a draft takes a second yes, as a sentence without its end; undefined if one is
 * enough.
 */
export function doubtAbout(
  { status, secondReading, body, code }: DraftWithEvidence,
): string | undefined {
  if (objectionOf(secondReading) !== undefined) return DISPUTED;
  return status === "outdated" ? "It is outdated" : unseenEvidence(evidenceIn(body, code));
}
