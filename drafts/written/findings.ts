import { type Measured, orNull } from "../../core/measured.ts";
import { shortened } from "../../core/words.ts";
import type { ForwardRequest } from "../../mail/handle/forward.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import { newsSince } from "../../questions/changes.ts";
import { threadsOf } from "../../questions/from_history.ts";
import type { Threads } from "../../questions/threads.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Evidence, evidenceReader, hasChanged } from "../code/evidence.ts";
import { type Proposal, proposalFor } from "./proposals.ts";
import { type Verdict, verdictIn } from "./verdict.ts";

// A verdict that `propose` has kept for a question, and the person's acts that can follow it.

/** A verdict, held against the mail and the code as they are now. */
export interface Findings extends Verdict {
  file: Proposal;
  author: string;
  evidence: Measured<Evidence>;
  /** Its thread or the code that it cites has changed since. No key takes it then. */
  isOutdated: boolean;
}

/** A stored reason with no verdict of its own says only that the agent could not answer. */
function storedVerdict(file: Proposal | undefined): Verdict | undefined {
  if (file?.outcome !== "declined") return undefined;
  const { body, fields } = file;
  return fields.verdict && verdictIn(body, () => fields["verdict-to"]) ||
    { kind: "unknown", text: body.trim(), options: [], findings: "" };
}

export function findingOf(
  threads: Threads,
  question: Message,
  file: Proposal,
  evidenceOf: ReturnType<typeof evidenceReader>,
): Findings | undefined {
  const verdict = storedVerdict(file);
  if (verdict === undefined) return undefined;
  const evidence = evidenceOf(file.body, file.fields);
  const hasNews = newsSince(threads, question, file.fields["drafted-after"]).length > 0;
  const author = shortened(file.header.draftedBy ?? "unknown", 40);
  return { ...verdict, file, author, evidence, isOutdated: hasNews || hasChanged(evidence) };
}

/** Whether there is more to a verdict than its reason. */
export function hasFound({ findings, evidence }: Findings): boolean {
  return findings !== "" || Boolean(orNull(evidence)?.quotes.length);
}

/** What goes along when a question is forwarded. After a correction it would pass for the latest word. */
export function findingsToPass(found: Findings | undefined): ForwardRequest["findings"] {
  if (!found || !hasFound(found) || found.isOutdated) return undefined;
  return { author: found.author, body: `${found.findings}\n\n${found.text}`.trim() };
}

/** The findings on the question that a message stands for, if there are any. */
export function findingsOn(workspace: Workspace, message: Message): Findings | undefined {
  const threads = threadsOf(workspace, [message]);
  const question = threads.meantBy(message)?.request ?? message;
  const file = proposalFor(workspace.state, messageId(question));
  return file && findingOf(threads, question, file, evidenceReader(workspace));
}

/** Puts on record that the person has done what a question's verdict said, if they have. */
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
