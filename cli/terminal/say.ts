import { fenced } from "../../agents/fence.ts";
import { failureAfter } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import { type Ink, paint } from "../../core/screen.ts";
import { table } from "../../core/table.ts";
import type { MessageWithBody } from "../../mail/read/show.ts";
import { heldNotice, type Sent } from "../../mail/send/sent.ts";
import { messageId } from "../../mailbox/id.ts";
import { agentMarker, variable } from "../environment.ts";
import { messageLines } from "../views/message_view.ts";
import { ClosedPipe, print, printComplaint, printToStderr, stdoutScreen } from "./output.ts";

/**
 * On a terminal, abbreviates the home folder in a sentence's paths to `~`. A quoted path is left
 * alone, since a shell would not expand `~` in quotes.
 */
export function withShortPaths(sentence: string): string {
  const home = Deno.stdout.isTerminal() && variable("HOME");
  return home ? ` ${sentence}`.replaceAll(` ${home}/`, " ~/").slice(1) : sentence;
}

/** Prints a sentence, with its control characters escaped, wrapped to the terminal's width. */
export function say(text: string, ink?: Ink): void {
  print(paragraph(stdoutScreen(), withShortPaths(text), ink));
}

/**
 * Reports a change that has been made, by default as a sentence. If the report fails, that is only
 * a warning, since the change stands.
 */
export function reportAct(fact: string, show: () => void = () => say(`${fact}.`)): void {
  try {
    show();
  } catch (thrown) {
    if (thrown instanceof ClosedPipe) throw thrown;
    printComplaint(failureAfter(fact, thrown));
  }
}

/** Prints the id of a message that has been delivered, or held. */
export function reportDelivery(sent: Sent): void {
  const id = messageId(sent);
  reportAct(`${id} was ${sent.isHeld ? "held" : "delivered"}`, () => print([id]));
  if (sent.isHeld) printToStderr([`coord: ${heldNotice(sent)}`]);
}

/** Prints a command for the person to run. It is never wrapped, so that it can be copied. */
export function suggest(command: string, label: string = "Next"): void {
  print([`${label}: ${paint(stdoutScreen(), "cyan", inert(command))}`]);
}

/** Formats a table. In a pipe it has no heading, so that every line starts with an id or a name. */
export function listLines(titles: string[], rows: string[][]): string[] {
  return table(titles, rows, stdoutScreen()).slice(Deno.stdout.isTerminal() ? 0 : 1);
}

/**
 * Prints lines that hold text from mail. In an agent's shell they go between markers that call them
 * untrusted, after a note on which of `messages` the person wrote or approved.
 */
export function printMail(lines: string[], messages: MessageWithBody[] = []): void {
  const isFenced = agentMarker() !== undefined && lines.length > 0;
  print(isFenced ? fenced(messages, lines, "each sender, subject and body") : lines);
}

export function printMessages(messages: MessageWithBody[]): void {
  printMail(messages.flatMap((one) => messageLines(one, stdoutScreen())), messages);
}
