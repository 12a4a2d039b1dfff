// Hosts give a hook's words the role of the system, so these hold no text from mail.
import { inert } from "../core/escape.ts";
import { DAY } from "../core/time.ts";
import { counted, firstCharacters } from "../core/words.ts";
import { messageId } from "../mailbox/id.ts";
import { isOrder, latestFirst, type Message, roleOf } from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import { type AgentCommand, fetchCommand } from "./teaching.ts";

const MOST_LISTED = 20;

/** A folder's name is somebody's text too; in quotes it cannot read as part of the sentence. */
export function quotedName(name: string): string {
  return /^[\w.-]{1,40}$/.test(name) ? name : inert(JSON.stringify(firstCharacters(name, 40)));
}

/** An unknown age may be the newest of all. */
export function newestFirst(messages: Message[]): Message[] {
  return messages.toSorted((a, b) =>
    Number(a.age.known) - Number(b.age.known) || latestFirst(a, b)
  );
}

function listed(message: Message, names: MailboxNames): string {
  const role = roleOf(message).replace("reply expected", "question");
  const sender = names.find(message.header.from);
  // In days, so that a resumed session gets the same text, which a host adds only once.
  const days = message.age.known ? Math.floor(message.age.value / DAY) : undefined;
  const age = days === undefined
    ? "age unknown"
    : days === 0
    ? "under a day old"
    : `${counted(days, "day")} old`;
  return `- ${messageId(message)}: ${role} from ${
    sender === undefined ? "an unknown sender" : quotedName(sender)
  }, ${age}`;
}

/** Messages by their ids, the newest first, and the command that fetches them. */
export function noticeLines(
  messages: Message[],
  names: MailboxNames,
  command: AgentCommand,
): string[] {
  const left = messages.length - MOST_LISTED;
  const { program, places } = command;
  return [
    ...newestFirst(messages).slice(0, MOST_LISTED).map((message) => listed(message, names)),
    ...left > 0 ? [`- and ${left} older`] : [],
    ...messages.every(isOrder) ? [] : [`Read the mail with: ${fetchCommand(command)}`],
    ...messages.some(isOrder) ? [`See the orders with: ${program} order list${places}`] : [],
  ];
}
