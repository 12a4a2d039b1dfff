import { shortened } from "../../core/words.ts";
import type { ForwardRequest } from "../../mail/handle/forward.ts";
import { idPrefix } from "../../mail/who/resolve.ts";
import { findMessages } from "../../mailbox/find.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import { newsSince } from "../../questions/changes.ts";
import { threadsOf } from "../../questions/from_history.ts";
import type { Threads } from "../../questions/threads.ts";
import { checked } from "../../workspace/state/check_state.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { outdatedReason } from "../code/changes.ts";
import { mayCite } from "../code/citations.ts";
import { withMailboxNames } from "../code/file_names.ts";
import { draftChecker, type DraftChecks, THREAD_CHANGED } from "./examine.ts";
import { type Proposal, proposalFor, readProposals } from "./proposals.ts";
import { type Verdict, verdictIn } from "./verdict.ts";

// A verdict that `propose` has kept for a question, and the person's acts that can follow it.

/** A verdict, compared with the mail and the code as they are now. */
export interface Findings extends Verdict, DraftChecks {
  file: Proposal;
  author: string;
  /**
   * Why the verdict is outdated, if its thread or a file that it mentions has changed. y does not
   * act on it then.
   */
  outdated?: string;
}

/** A proposal's verdict. One that was stored with only a reason counts as "unknown". */
function storedVerdict(file: Proposal | undefined): Verdict | undefined {
  if (file?.outcome !== "declined") return undefined;
  const { body, fields } = file;
  return fields.verdict && verdictIn(body, () => fields["verdict-to"]) ||
    { kind: "unknown", text: body.trim(), options: [], findings: "" };
}

/** A stored verdict, compared with the mail and the code as they are now. */
export function findingOf(
  threads: Threads,
  question: Message,
  file: Proposal,
  check: (file: Proposal) => DraftChecks,
): Findings | undefined {
  const verdict = storedVerdict(file);
  if (verdict === undefined) return undefined;
  const checks = check(file);
  const hasNews = newsSince(threads, question, file.fields["drafted-after"]).length > 0;
  const author = shortened(file.header.draftedBy ?? "unknown", 40);
  const outdated = hasNews ? THREAD_CHANGED : outdatedReason(checks.changes);
  return { ...verdict, ...checks, file, author, outdated };
}

/** Whether there is more to a verdict than its reason. */
export function hasFound({ findings, text }: Verdict): boolean {
  return findings !== "" || mayCite(text);
}

/**
 * Whether a verdict's findings are sent with its question when that is forwarded. Outdated ones are
 * not, since they would look current.
 */
export function goesAlong(found: Findings | undefined): found is Findings {
  return found !== undefined && hasFound(found) && !found.outdated;
}

/**
 * A verdict's findings as a follow-up for the next repository. Each path gets its mailbox's name,
 * since it may mean another file there.
 */
export function findingsToPass(found: Findings | undefined): ForwardRequest["findings"] {
  if (!goesAlong(found)) return undefined;
  const { author, findings, text, code, file: { header: { from = "" } } } = found;
  const body = `${findings}\n\n${text}`.trim();
  const around = code.known && code.value.surroundingsAt(code.value.commit);
  return { author, body: around ? withMailboxNames(body, from, around) : body };
}

/**
 * The verdict on a question, given the question or one of its follow-ups. Undefined if there is
 * none.
 */
export function findingsOn(workspace: Workspace, message: Message): Findings | undefined {
  const threads = threadsOf(workspace, [message]);
  const question = threads.meantBy(message)?.request ?? message;
  const file = proposalFor(workspace.state, messageId(question));
  return file && findingOf(threads, question, file, draftChecker(workspace));
}

/**
 * Logs that the person has done what a question's verdict said, if `isTaken` finds that they have.
 */
export function recordIfTaken(
  workspace: Workspace,
  file: Proposal | undefined,
  isTaken: (verdict: Verdict) => boolean,
): void {
  const verdict = storedVerdict(file);
  if (!verdict || !isTaken(verdict)) return;
  const { id: draft, question: message } = file!;
  recordDone(workspace, "it is done", [{
    event: "taken",
    draft,
    message,
    action: "written",
    verdict: verdict.kind,
  }], true);
}

export interface FoundVerdict {
  finding: Findings;
  question: Message;
  threads: Threads;
}

/**
 * The verdict that a reference means, by its own id or its question's. A held reply to that
 * question comes first.
 */
export function verdictMeantBy(workspace: Workspace, reference: string): FoundVerdict | undefined {
  const { root, state, clock } = checked(workspace);
  const verdicts = readProposals(state).filter(({ outcome }) => outcome === "declined");
  if (verdicts.length === 0) return undefined;
  const [own, other] = verdicts.filter(({ id }) => id.startsWith(idPrefix(reference)));
  const [question] = findMessages(root, [own && !other ? own.question : reference], {
    now: clock(),
  });
  const file = question && verdicts.find((one) => one.question === messageId(question));
  if (!file) return undefined;
  const isAnswered = readStillHeld(root, question.mailbox, clock()).some((one) =>
    one.question === file.question
  );
  if (isAnswered && file !== own) return undefined;
  const threads = threadsOf(workspace, [question]);
  return {
    finding: findingOf(threads, question, file, draftChecker(workspace))!,
    question,
    threads,
  };
}
