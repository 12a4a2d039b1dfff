// Shows work that has not landed: its commits, and what they change. All of that is untrusted text.

import { asCoordError } from "../../core/errors.ts";
import { inert, revealed } from "../../core/escape.ts";
import { fold, paragraph } from "../../core/layout.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { counted, shortened } from "../../core/words.ts";
import { maskSecrets } from "../../drafts/code/mask_secrets.ts";
import type { Unlanded } from "../../mail/landing/ended_work.ts";
import { PLAIN_DIFF } from "../../mail/landing/patches.ts";
import { landingDetails, landingText } from "../../questions/wording.ts";
import { gitOfMailbox, gitText } from "../../workspace/git/command.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { quoted } from "./message_view.ts";

const MOST_COMMITS = 5;
const MOST_FILES = 10;
const MOST_DIFF_LINES = 20_000;
const LONGEST_LINE = 2000;

/** What git prints about a piece of work. A failure is shown in its place. */
function gitLines(workspace: Workspace, { thread }: Unlanded, ...args: string[]): string[] {
  try {
    const git = gitOfMailbox(workspace, thread.request.mailbox)!;
    return gitText(git, ...args, "--").trimEnd().split("\n");
  } catch (thrown) {
    return [asCoordError(thrown).problem];
  }
}

/** Where the work stands, with the subjects of its commits and the size of its diff. */
export function landingLines(workspace: Workspace, unlanded: Unlanded, screen: Screen): string[] {
  const { landing, thread: { work } } = unlanded;
  const { base, commit } = landing;
  const worktree = work?.ended?.worktree;
  const facts = [
    landingDetails(landing),
    worktree && `in ${shortened(worktree, 200)}`,
    ...base
      ? [
        ...gitLines(
          workspace,
          unlanded,
          "log",
          "--no-show-signature",
          `--max-count=${MOST_COMMITS}`,
          "--format=%h %s",
          `${base}..${commit}`,
        ),
        ...gitLines(
          workspace,
          unlanded,
          "diff",
          ...PLAIN_DIFF,
          `--stat=${Math.min(screen.width, 100) - 4}`,
          `--stat-count=${MOST_FILES}`,
          base,
          commit!,
        ),
      ]
      : [],
  ];
  return [
    ...paragraph(screen, `The work ${landingText(landing)}.`, "magenta"),
    ...quoted(facts.flatMap((line) => line ? inert(shortened(line, 300)) : []), screen),
  ];
}

/** The diff of the commits that have not landed. */
export function workDiffLines(workspace: Workspace, unlanded: Unlanded, screen: Screen): string[] {
  const { base, commit } = unlanded.landing;
  if (base === undefined) return [];
  const all = gitLines(workspace, unlanded, "diff", ...PLAIN_DIFF, base, commit!);
  const lines = all.slice(0, MOST_DIFF_LINES).map((line) => shortened(line, LONGEST_LINE));
  const rows = maskSecrets(lines.join("\n")).split("\n").flatMap((line) => {
    const ink = line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : undefined;
    return fold(revealed(line.replaceAll("\t", "    ")), Math.max(8, screen.width - 2))
      .map((row) => `${paint(screen, "dim", "│")} ${paint(screen, ink, row)}`);
  });
  const left = all.length - lines.length;
  return [...rows, ...left > 0 ? [paint(screen, "dim", `… ${counted(left, "more line")}`)] : []];
}
