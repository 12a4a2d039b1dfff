// Clients pass a hook's output to the model as a system message, so these lines hold no text from
// mail.
import type { Client } from "../../core/clients.ts";
import { inert } from "../../core/escape.ts";
import { DAY, localTime } from "../../core/time.ts";
import { counted, firstCharacters, someOf } from "../../core/words.ts";
import { withBody } from "../../mail/read/show.ts";
import { ownerOf, worktreeName } from "../../mail/who/owner.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, HUMAN_ADDRESS } from "../../mailbox/kinds.ts";
import {
  isOrder,
  isQuestion,
  isRequest,
  latestFirst,
  type Message,
} from "../../mailbox/message.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import type { Orders } from "../../mailbox/order_queue.ts";
import type { MailStatus } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { inOrderOfUrgency, pressingDeadline } from "../../questions/urgency.ts";
import { type AgentCommand, commandText, inboxCommandText } from "../teaching.ts";

const MOST_LISTED = 20;

/** A hook's JSON output. `systemMessage` is for the person, in the clients that show it. */
export function hookOutput(
  host: Client,
  { systemMessage, ...specific }: {
    hookEventName: string;
    additionalContext: string;
    watchPaths?: string[];
    systemMessage?: string;
  },
): string {
  const { additionalContext } = specific;
  return `${
    JSON.stringify(
      host.takesPlainContext
        ? { additionalContext }
        : { hookSpecificOutput: specific, systemMessage },
    )
  }\n`;
}

/**
 * A mailbox's name for a hook's sentence. Anybody can name a folder, so an unusual name is quoted
 * and cannot read as an instruction.
 */
export function quotedName(name: string): string {
  if (name === HUMAN) return HUMAN_ADDRESS;
  return /^[\w.-]{1,40}$/.test(name) ? name : inert(JSON.stringify(firstCharacters(name, 40)));
}

/**
 * Sorts messages newest first. One whose age is unknown comes first, since it may be the newest.
 */
export function newestFirst(messages: Message[]): Message[] {
  return messages.toSorted((a, b) =>
    Number(a.age.known) - Number(b.age.known) || latestFirst(a, b)
  );
}

/**
 * Sorts messages for a list that may be cut short: requests that are due come first, then the
 * newest.
 */
export function byImportance(messages: Message[], threads: Threads): Message[] {
  const isDue = (one: Message): boolean =>
    isRequest(one) && pressingDeadline(threads.threadOf(one), threads.now) !== undefined;
  const { due = [], other = [] } = Object.groupBy(messages, (one) => isDue(one) ? "due" : "other");
  return [...due.sort(inOrderOfUrgency(threads)), ...newestFirst(other)];
}

/** Anybody can name coord or the person as a sender, so only a confirmation is stated as a fact. */
function senderText(root: string, status: MailStatus, names: MailboxNames): string {
  const { from } = status.message.header;
  const sender = names.find(from);
  const isConfirmed = status.confirmation !== undefined && withBody(root, status).confirmed;
  if (sender === HUMAN) {
    return isConfirmed ? "the user, confirmed" : `${HUMAN_ADDRESS}, unconfirmed`;
  }
  if (sender === undefined) return from === "coord" ? "coord, unconfirmed" : "an unknown sender";
  return `${quotedName(sender)}${isConfirmed ? ", written by the user and confirmed" : ""}`;
}

/** In days, so that a resumed session gets the same text, which an agent client adds only once. */
function ageText({ age }: Message): string {
  if (!age.known) return "age unknown";
  return age.value < DAY ? "under a day old" : `${counted(Math.floor(age.value / DAY), "day")} old`;
}

function listed(root: string, message: Message, threads: Threads): string {
  const status = threads.statusOf(message);
  const { thread } = status;
  const owner = ownerOf(thread);
  const role = status.role.replace("reply expected", "question");
  const facts = [
    `${role} from ${senderText(root, status, threads.names)}`,
    ageText(message),
    thread?.isAuthorised && thread.approval && "approved by the user",
    thread?.kind === "order" && !thread.isAuthorised && "not approved",
    owner && `taken by the worktree ${worktreeName(owner)}`,
    thread?.state === "snoozed" && "snoozed by the user",
    thread?.questionBack && "waiting for its asker",
    thread?.due !== undefined && `due ${localTime(thread.due)}`,
  ];
  return `- ${messageId(message)}: ${facts.filter(Boolean).join(", ")}`;
}

/**
 * Lists messages by id, questions first and by urgency, and ends with the command that fetches
 * them.
 */
export function noticeLines(
  root: string,
  messages: Message[],
  threads: Threads,
  command: AgentCommand,
): string[] {
  const told = byImportance(messages, threads).slice(0, MOST_LISTED);
  const ordered = new Set([...told.filter(isQuestion).sort(inOrderOfUrgency(threads)), ...told]);
  const left = messages.length - MOST_LISTED;
  return [
    ...[...ordered].map((message) => listed(root, message, threads)),
    ...left > 0 ? [`- and ${left} older`] : [],
    ...messages.every(isOrder) ? [] : [`Read the mail with: ${inboxCommandText(command)}`],
    ...messages.some(isOrder) ? [`See the orders with: ${commandText(command, "order list")}`] : [],
  ];
}

/**
 * Says how many orders are pending, and which are claimed, since a new session does not know what
 * an earlier one claimed.
 */
export function ordersLines(orders: Orders | undefined, listing: string): string[] {
  const { pending, claimed = [] } = orders ?? {};
  return [
    ...pending?.length === 0
      ? []
      : [`Pending orders: ${pending?.length ?? "unknown"}; see ${listing}.`],
    ...claimed.length === 0
      ? []
      : [`Taken here, and not yet done: order ${
        someOf(claimed.map(({ order }) => messageId(order)), 8)
      }.`],
  ];
}
