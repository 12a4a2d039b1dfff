import { exactDuration } from "../../core/duration.ts";
import { EXIT, usageError } from "../../core/errors.ts";
import { DAY } from "../../core/time.ts";
import { counted } from "../../core/words.ts";
import type { Candidates, Closing } from "../../mail/handle/candidates.ts";
import { type Closed, closeMail, type CloseRequest } from "../../mail/handle/close.ts";
import { messageId } from "../../mailbox/id.ts";
import { isQuestion, type Message } from "../../mailbox/message.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call } from "../arguments/call.ts";
import { atMostOne, durationFlag, exactlyOne } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { actorFor, withConfirmation } from "../terminal/confirmation.ts";
import { stdoutScreen } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { progress } from "../terminal/progress.ts";
import { printMail, reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";

/**
 * Prints the messages that would be archived, with their ages. If the printing fails, nothing is
 * archived.
 */
function announceCandidates(
  { messages, archivedAlready, unmeasurable, spared }: Candidates,
  olderThan?: number,
): void {
  for (const status of archivedAlready) {
    say(`${messageId(status.message)} is archived already${endingClause(status)}.`);
  }
  printMail(messageTable(messages, stdoutScreen()));
  if (olderThan === undefined) return;
  say(
    `${counted(messages.length, "message")} older than ${exactDuration(olderThan)}; ` +
      `${unmeasurable} skipped as unmeasurable.` +
      (spared > 0 ? ` ${spared} spared as snoozed, due, still active or an unread answer.` : ""),
  );
}

/**
 * Whether to go on and move mail. Under `--check` it says that nothing was moved, and returns
 * false.
 */
function mayMove({ switches }: Call): boolean {
  if (switches.check) say("Nothing was moved (--check).");
  return !switches.check;
}

/** Says what was archived, and returns the exit code. */
function reportClosed(closed: Closed): number {
  const { archived, unanswered, followUps, finished, lost, failures, gaps } = closed;
  if (archived) {
    const fact = `Archived ${counted(archived.length, "message")}` +
      (unanswered > 0 ? `, ${unanswered} unanswered` : "") +
      (followUps > 0 ? `, and ${counted(followUps, "follow-up")}` : "");
    reportAct(fact, () => {
      for (const one of finished) say(`${messageId(one.message)} had ended${endingClause(one)}.`);
      for (const one of lost) {
        say(
          `${messageId(one.message)} was handled meanwhile by another command${endingClause(one)}.`,
        );
      }
      say(`${fact}.`);
    });
  }
  return failures > 0 ? EXIT.failed : gaps.length > 0 ? EXIT.partial : EXIT.ok;
}

function closingOf(call: Call): Closing {
  exactlyOne(call, ["MESSAGE", "--all", "--older-than"]);
  atMostOne(call, ["--everywhere", "--repo"]);
  const { all, everywhere } = call.switches;
  const olderThan = durationFlag(call, "older-than");
  if (olderThan !== undefined) return { olderThan, everywhere };
  if (everywhere) throw usageError("--everywhere needs an age", "add --older-than 30d");
  return all ? { all } : { references: call.operands };
}

function confirmBacklog({ hasTerminal }: Workspace, messages: Message[]): Promise<boolean> {
  if (!hasTerminal) {
    throw usageError("nothing was archived, since there is no terminal to confirm at", "add --yes");
  }
  return confirm(
    `Archive ${counted(messages.length, "message")}, ${
      messages.filter(isQuestion).length
    } unanswered?`,
  );
}

export async function run(call: Call): Promise<number> {
  const closing = closingOf(call);
  const olderThan = "olderThan" in closing ? closing.olderThan : undefined;
  const workspace = workspaceOf(call);
  let isDeclined = false;
  using working = progress("Archiving");
  const request: CloseRequest = {
    ...working,
    closing,
    async agrees(candidates) {
      announceCandidates(candidates, olderThan);
      if (olderThan === undefined) return mayMove(call);
      if (candidates.messages.length === 0 || !mayMove(call)) return false;
      isDeclined = !call.switches.yes && !await confirmBacklog(workspace, candidates.messages);
      return !isDeclined;
    },
  };
  const { actor } = actorFor(call, workspace, call.operands);
  const closed = await withConfirmation(
    workspace,
    (workspace) => closeMail(workspace, actor, request),
  );
  if (!isDeclined) return reportClosed(closed);
  say("Nothing was archived.");
  return EXIT.failed;
}

export async function runTidy(call: Call): Promise<number> {
  const olderThan = durationFlag(call, "older-than") ?? 14 * DAY;
  using working = progress("Tidying");
  const closed = await closeMail(workspaceOf(call), actorOf(call), {
    ...working,
    closing: { olderThan, tidy: true },
    agrees(candidates) {
      announceCandidates(candidates, olderThan);
      return candidates.messages.length > 0 && mayMove(call);
    },
  });
  return reportClosed(closed);
}
