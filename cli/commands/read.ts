import { shortAge } from "../../core/duration.ts";
import { EXIT } from "../../core/errors.ts";
import { localTime } from "../../core/time.ts";
import { answerChecker } from "../../drafts/check_answers.ts";
import { listSent, sentJson } from "../../mail/read/sent.ts";
import { messageJson, showMessage, withBody } from "../../mail/read/show.ts";
import { showThread } from "../../mail/read/thread.ts";
import { messageId } from "../../mailbox/id.ts";
import { isBroadcast, mailboxTitle } from "../../mailbox/kinds.ts";
import { relativePath } from "../../mailbox/message.ts";
import { hasEnded, type MailStatus } from "../../questions/status.ts";
import { answerText, earlierClause, landingClause, stateWord } from "../../questions/wording.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { actorOf, styleOf, workspaceOf } from "../from_call.ts";
import { awaitAnswers } from "../terminal/await_answers.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { listLines, printMail, printMessages, say, suggest } from "../terminal/say.ts";
import { suggestHandling } from "../terminal/suggest_handling.ts";
import { threadLines } from "../views/message_view.ts";

export function runShow(call: Call): void {
  const workspace = workspaceOf(call);
  const shown = answerChecker(workspace)(showMessage(workspace, actorOf(call), call.operands[0]));
  if (call.switches.json) return printJson(messageJson(workspace.root, shown));
  const { message, part } = shown;
  const style = styleOf(call);
  say(relativePath(message), "dim");
  printMessages([shown, ...shown.followUps]);
  print([""]);
  suggest(`${style.program} thread ${messageId(message)}`, "Thread");
  if (message.folder !== "inbox" || isBroadcast(message) || hasEnded(shown)) return;
  // With --repo, this folder may not be the sender's, so the sender's commands are not suggested.
  const isNamed = "mailbox" in actorOf(call);
  if (!isNamed || part !== "sender") {
    suggestHandling(
      style,
      shown.meant ?? { request: message },
      isNamed ? "bystander" : part,
      shown.role === "answer",
    );
  }
}

export function runThread(call: Call): Exit {
  const workspace = workspaceOf(call);
  using reading = progress("Reading mailboxes");
  const { statuses, skipped } = showThread(workspace, actorOf(call), {
    ...reading,
    reference: call.operands[0],
  });
  const { root } = workspace;
  const thread = statuses.map(answerChecker(workspace)).map((one) => withBody(root, one));
  if (call.switches.json) {
    printJson(
      thread.map((one) => ({
        ...messageJson(root, one),
        guessed: one.guessed || undefined,
      })),
    );
  } else printMail(threadLines(thread, stdoutScreen()), thread);
  return skipped.length > 0 ? EXIT.partial : EXIT.ok;
}

function stateText(status: MailStatus): string {
  const { state = "unknown", thread, copy } = status;
  if (copy) return `${state} as ${messageId(copy)}`;
  const { answer, snoozedUntil, questionBack } = thread ?? {};
  if (snoozedUntil !== undefined) return `${state} to ${localTime(snoozedUntil).slice(0, 10)}`;
  if (questionBack) return `asked back: ${messageId(questionBack)}`;
  return answer ? `${state}: ${answerText(answer)}${earlierClause(status)}` : stateWord(state);
}

export function runSent(call: Call): Exit {
  const { all, json } = call.switches;
  using reading = progress("Reading mailboxes");
  const workspace = workspaceOf(call);
  const { mailbox, complete, ...listed } = listSent(workspace, actorOf(call), { ...reading, all });
  const statuses = listed.statuses.map(answerChecker(workspace));
  if (json) printJson(statuses.map(sentJson));
  else if (statuses.length > 0) {
    printMail(listLines(
      ["ID", "AGE", "TO", "STATE", "SUBJECT"],
      statuses.map((status) => {
        const { message } = status;
        return [
          messageId(message),
          shortAge(message.age),
          mailboxTitle(message.mailbox),
          stateText(status) + landingClause(status),
          message.header.subject ?? "",
        ];
      }),
    ));
  } else if (complete) {
    say(
      all
        ? `${mailbox} has sent no question or order.`
        : `${mailbox} waits for nothing; --all lists what has ended.`,
    );
  }
  return complete ? EXIT.ok : EXIT.partial;
}

export function runWait(call: Call): Promise<Exit> {
  return awaitAnswers(call, workspaceOf(call), call.operands);
}
