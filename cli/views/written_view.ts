import { ageSeconds, shortAge } from "../../core/duration.ts";
import { revealed, revealedLines } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { paragraph } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import type { Screen } from "../../core/screen.ts";
import { localTime } from "../../core/time.ts";
import { NO_SUCH_FILE } from "../../drafts/code/evidence.ts";
import { sourceText } from "../../drafts/code/tips.ts";
import { type AgentDraft, type DraftWithEvidence, isHeld } from "../../drafts/written/examine.ts";
import { messageId } from "../../mailbox/id.ts";
import { hasCheckout, mailboxTitle } from "../../mailbox/kinds.ts";
import { optionLines } from "../../mailbox/message.ts";
import type { HeldMessage } from "../../mailbox/outbox.ts";
import { evidenceLines, type EvidenceViewOptions, unreadText } from "./evidence_view.ts";
import { exchangeLines } from "./exchange_view.ts";
import { quoted } from "./message_view.ts";

const ARTICLES: Record<AgentDraft["kind"], string> = {
  "answer": "an answer",
  "follow-up": "a follow-up",
  "question": "a question",
  "notice": "a notice",
  "broadcast": "a broadcast",
  "order": "an order",
};

/** Who wrote a draft, and from what. Of a held one, that is only what its file says. */
function authorText({ author, file, kind, letter }: AgentDraft): string {
  const { commit, branch, tree } = file.fields;
  const asks = letter?.inReplyTo && letter.replyExpected ? " that expects a reply" : "";
  // A draft with no branch was made in the checkout itself.
  const changes = tree === "dirty" && branch === undefined ? " with uncommitted changes" : "";
  const from = commit === undefined ? "" : ` from ${sourceText(file.fields)}${changes}`;
  return `${ARTICLES[kind]}${asks}, drafted by ${author}${from}`;
}

/** What a person should know before they approve it. */
function cautionsOn(root: string, draft: DraftWithEvidence): string[] {
  const { status, reason, to } = draft;
  const isNew = status !== "stale" && hasCheckout(to) && !exists(`${root}/${to}`);
  return [
    status === "stale" && `It cannot be sent: ${reason}.`,
    status === "outdated" && `It is outdated: ${reason}.`,
    draft.file.fields["had-ended"] === "yes" && "What it replies to had ended when it was written.",
    isNew && `There is no mailbox ${to} yet; sending makes it.`,
  ].filter((caution) => caution !== false);
}

/** The subject and the whole body, with nothing in them unseen. */
function writtenText({ subject, letter }: AgentDraft, body: string, screen: Screen): string[] {
  const { due, choice, keepOpen } = letter ?? {};
  const keys = [
    revealed(`subject: ${subject}`),
    due !== undefined && `due: ${localTime(due)}`,
    choice !== undefined && `choice: ${choice}`,
    keepOpen === true && "keep-open: yes",
  ].filter((line) => line !== false);
  return quoted([...keys, ...revealedLines(body), ...optionLines(letter ?? {})], screen, "green");
}

export interface OfferOptions extends EvidenceViewOptions {
  /** The person's own version of the body. */
  edit?: string;
}

/** All that a person must have seen before a draft is sent. */
export function offeredLines(
  root: string,
  draft: DraftWithEvidence,
  options: OfferOptions,
): string[] {
  const { screen, edit } = options;
  const { to, file: { fields } } = draft;
  const edited = edit === undefined ? "" : ", and edited by you";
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
    ...paragraph(screen, `To ${mailboxTitle(to)}: ${authorText(draft)}${edited}`, "bold"),
    ...writtenText(draft, edit ?? draft.body, screen),
    ...evidenceLines(draft.evidence, options),
    ...unread ? paragraph(screen, unread, "dim") : [],
    ...fellowLines("After", after),
    ...cautionsOn(root, draft).flatMap((caution) => paragraph(screen, caution, "magenta")),
  ];
}

/** A written draft as a command prints it: the same parts as on triage's screen, one below another. */
export function writtenLines(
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

/** `isHidden` keeps what only a person may see first out of it. */
export function writtenJson(
  draft: DraftWithEvidence,
  isHidden: boolean,
): Record<string, unknown> {
  const { id, from, to, original, age, file, status, reason, kind, subject, body, author } = draft;
  const { quotes, lacking = [] } = (isHidden ? null : orNull(draft.evidence)) ?? {};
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
    reason: reason ?? null,
    kind,
    subject: isHidden ? null : subject,
    body: isHidden ? null : body,
    author,
    held: isHeld(file),
    branch: file.fields.branch ?? null,
    commit: file.fields.commit ?? null,
    dirty: file.fields.tree === undefined ? null : file.fields.tree === "dirty",
    missing_files: missing
      ? [...new Set([...missing, ...lacking])].sort((a, b) => body.indexOf(a) - body.indexOf(b))
      : null,
    citations: quotes?.map(({ path, start, end, status }) => ({ path, start, end, status })) ??
      null,
  };
}
