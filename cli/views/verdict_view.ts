// A drafting agent's verdict, as a person reads it.
import { revealedLines } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import type { Screen } from "../../core/screen.ts";
import { evidenceIn } from "../../drafts/code/evidence.ts";
import { type Findings, hasFound } from "../../drafts/written/findings.ts";
import { type Verdict, verdictText } from "../../drafts/written/verdict.ts";
import { sourceText } from "../../mailbox/message.ts";
import {
  changedFileLines,
  evidenceLines,
  type EvidenceViewOptions,
  objectionLines,
  unreadText,
} from "./evidence_view.ts";
import { quoted } from "./message_view.ts";

export interface VerdictViewOptions extends EvidenceViewOptions {
  /**
   * Whether the question has options of its own. The digit keys then choose among those, so the
   * verdict's are not numbered.
   */
  hasOwnOptions?: boolean;
}

/** The agent's own words: its reason, its options and its findings. */
export function verdictWords(
  { text, options, findings }: Verdict,
  screen: Screen,
  hasOwnOptions?: boolean,
): string[] {
  const listed = options.map((option, i) => `${hasOwnOptions ? "-" : `${i + 1}:`} ${option}`);
  return quoted([text, ...listed, findings].filter(Boolean).flatMap(revealedLines), screen, "cyan");
}

/** What a person must have read before they follow a verdict. */
export function verdictLines(finding: Findings, options: VerdictViewOptions): string[] {
  const { screen, hasOwnOptions } = options;
  const { author, file: { fields }, outdated } = finding;
  const unread = unreadText(fields);
  return [
    ...objectionLines(finding, options),
    ...paragraph(
      screen,
      `${author} says that this ${verdictText(finding)}, from ${sourceText(fields)}:`,
      "bold",
    ),
    ...verdictWords(finding, screen, hasOwnOptions),
    ...unread ? paragraph(screen, unread, "dim") : [],
    ...outdated ? paragraph(screen, `That is outdated: ${outdated}.`, "magenta") : [],
  ];
}

/**
 * The code behind a verdict. A person need not read it, since following a verdict sends no answer.
 */
export function verdictCodeLines(finding: Findings, options: EvidenceViewOptions): string[] {
  return [
    ...hasFound(finding) ? evidenceLines(evidenceIn(finding.file.body, finding.code), options) : [],
    ...changedFileLines(finding, options),
  ];
}
