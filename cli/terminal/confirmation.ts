import { inert, revealed, revealedLines } from "../../core/escape.ts";
import type { Findings } from "../../drafts/written/findings.ts";
import type { Letter } from "../../mail/send/letter.ts";
import type { Actor } from "../../mail/who/actor.ts";
import { type Attended, type Showing, unconfirmedElsewhere } from "../../mail/who/consent.ts";
import { UnseenFollowUps } from "../../mail/who/follow_ups.ts";
import { impliedHolder } from "../../mail/who/resolve.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, mailboxTitle } from "../../mailbox/kinds.ts";
import { type Message, optionLines } from "../../mailbox/message.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call } from "../arguments/call.ts";
import { actorOf } from "../from_call.ts";
import { objectionLines } from "../views/evidence_view.ts";
import { quoted } from "../views/message_view.ts";
import { verdictCodeLines } from "../views/verdict_view.ts";
import { print, printToStderr, stdoutScreen } from "./output.ts";
import { confirm } from "./person.ts";
import { printMessages, say } from "./say.ts";

// Asks the person on the command line, when an operation needs their confirmation.

function confirmApproval(workspace: Workspace, request: Message, note?: Letter): Promise<boolean> {
  if (note) print(["Your note:", ...quoted(revealedLines(note.body), stdoutScreen(), "green")]);
  const { mailbox } = request;
  const caution = unconfirmedElsewhere(
    workspace,
    { to: mailbox },
    `coord approve ${messageId(request)}`,
  );
  if (caution) say(caution, "yellow");
  return confirm(`Tell the agent of ${inert(mailbox)} to do this?`);
}

function printLetter(workspace: Workspace, letter: Letter, found?: Findings): void {
  const screen = stdoutScreen();
  const { from, to, subject, body, choice } = letter;
  const author = letter.notes?.["drafted-by"];
  if (author && found) print(objectionLines(found, { screen }));
  say(
    `To ${mailboxTitle(to)}, as ${mailboxTitle(from)}${choice ? `, option ${choice}` : ""}${
      author ? `, drafted by ${author}` : ""
    }:`,
    "bold",
  );
  const lines = [
    ...letter.inReplyTo ? [] : [revealed(`subject: ${subject}`)],
    ...revealedLines(body),
    ...optionLines(letter),
  ];
  print(quoted(lines, screen, "green"));
  if (author && found) print(verdictCodeLines(found, { screen }));
  const caution = (letter.inPerson || from === HUMAN) && unconfirmedElsewhere(workspace, letter);
  if (caution) say(caution, "yellow");
}

function confirmShown(
  workspace: Workspace,
  showing: Showing,
  found?: Findings,
): Promise<boolean> {
  printMessages(showing.messages);
  switch (showing.act) {
    case "approve":
      return confirmApproval(workspace, showing.request, showing.note);
    case "close":
      return confirm("Close it unanswered?");
    case "finish":
      return confirm("Is the order done?");
    case "send":
      printLetter(workspace, showing.letter, found);
      return confirm("Send it?");
    case "ask again":
      printLetter(workspace, showing.letter);
      return confirm(
        `The thread has ended. Ask again, so that ${
          inert(mailboxTitle(showing.letter.to))
        } owes a reply?`,
      );
    case "send notice":
      return confirm("Send it as a notice, which needs no reply?");
  }
}

/**
 * Runs a use case that may ask the person. If it is refused for a follow-up, that is printed.
 * `found` is the verdict whose findings it may send, so that their evidence is shown too.
 */
export async function withConfirmation<T>(
  workspace: Workspace,
  useCase: (workspace: Attended) => Promise<T>,
  found?: Findings,
): Promise<T> {
  const confirm = (showing: Showing): Promise<boolean> => confirmShown(workspace, showing, found);
  try {
    return await useCase(Object.assign(workspace, { confirm }));
  } catch (thrown) {
    if (thrown instanceof UnseenFollowUps) printMessages(thrown.news);
    throw thrown;
  }
}

/**
 * The actor of a command that is given message ids. For a person, the ids imply the mailbox, so no
 * --repo is needed.
 */
export function actorFor(
  call: Call,
  workspace: Workspace,
  references: string[],
  mayFollowUp?: boolean,
): { actor: Actor; inPerson: boolean } {
  const actor = actorOf(call);
  const mailbox = call.values.repo === undefined
    ? impliedHolder(workspace, actor, references, mayFollowUp)
    : undefined;
  if (mailbox === undefined) return { actor, inPerson: false };
  printToStderr([`coord: acting as ${inert(mailboxTitle(mailbox))}`]);
  return { actor: { mailbox }, inPerson: true };
}
