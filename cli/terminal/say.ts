import { fenced } from "../../agents/fence.ts";
import { despite } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import { type Ink, paint } from "../../core/screen.ts";
import { table } from "../../core/table.ts";
import type { MessageWithBody } from "../../mail/read/show.ts";
import { heldNotice, type Sent } from "../../mail/send/sent.ts";
import { messageId } from "../../mailbox/id.ts";
import { agentMarker, variable } from "../environment.ts";
import { messageLines } from "../views/message_view.ts";
import { ClosedPipe, complain, print, printAside, stdoutScreen } from "./output.ts";

/** On a terminal, writes a sentence's paths from `~`. A quoted path stays, since a shell would not expand it. */
export function withShortPaths(sentence: string): string {
  const home = Deno.stdout.isTerminal() && variable("HOME");
  return home ? ` ${sentence}`.replaceAll(` ${home}/`, " ~/").slice(1) : sentence;
}

/** Prints a sentence: made inert, and wrapped to the terminal. */
export function say(text: string, ink?: Ink): void {
  print(paragraph(stdoutScreen(), withShortPaths(text), ink));
}

/** Shows the result of an act that stands, by default as a sentence. If that fails, it is no failure. */
export function reportAct(fact: string, show: () => void = () => say(`${fact}.`)): void {
  try {
    show();
  } catch (thrown) {
    if (thrown instanceof ClosedPipe) throw thrown;
    complain(despite(fact, thrown));
  }
}

/** Prints the id of a message that has been delivered, or held. */
export function reportDelivery(sent: Sent): void {
  const id = messageId(sent);
  reportAct(`${id} was ${sent.isHeld ? "held" : "delivered"}`, () => print([id]));
  if (sent.isHeld) printAside([`coord: ${heldNotice(sent)}`]);
}

/** Prints a command to type. It is never broken, so that it can be copied. */
export function suggest(command: string, label: string = "Next"): void {
  print([`${label}: ${paint(stdoutScreen(), "cyan", inert(command))}`]);
}

/** A line for each row. A pipe gets no heading, so that every line starts with an id or a name. */
export function listLines(titles: string[], rows: string[][]): string[] {
  return table(titles, rows, stdoutScreen()).slice(Deno.stdout.isTerminal() ? 0 : 1);
}

/** Prints lines that hold text from mail. An agent gets them between markers, after coord's word on `messages`. */
export function printMail(lines: string[], messages: MessageWithBody[] = []): void {
  const isFenced = agentMarker() !== undefined && lines.length > 0;
  print(isFenced ? fenced(messages, lines, "each sender, subject and body") : lines);
}

export function printMessages(messages: MessageWithBody[]): void {
  printMail(messages.flatMap((one) => messageLines(one, stdoutScreen())), messages);
}
