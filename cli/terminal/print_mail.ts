import { fenced } from "../../agents/fence.ts";
import { randomHex } from "../../core/atomic.ts";
import type { WholeMessage } from "../../mail/read/show.ts";
import { agentMarker } from "../environment.ts";
import { messageLines } from "../views/message_view.ts";
import { print, stdoutScreen } from "./output.ts";

/** Prints lines that hold text from mail. An agent gets them between markers, after coord's word on `messages`. */
export function printMail(lines: string[], messages: WholeMessage[] = []): void {
  const isFenced = agentMarker() !== undefined && lines.length > 0;
  print(isFenced ? fenced(messages, lines, randomHex(16), "each sender, subject and body") : lines);
}

export function printMessages(messages: WholeMessage[]): void {
  printMail(messages.flatMap((one) => messageLines(one, stdoutScreen())), messages);
}
