import { z } from "zod";
import { ageSeconds, claimAge, shortAge } from "../../core/duration.ts";
import { failure, usageError } from "../../core/errors.ts";
import { inert, inertJson } from "../../core/escape.ts";
import { orNull, required } from "../../core/measured.ts";
import { parseDeadline } from "../../core/moment.ts";
import { dayAndTime, SECOND } from "../../core/time.ts";
import { counted, shortened } from "../../core/words.ts";
import { answerChecker } from "../../drafts/check_answers.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { advanceOrder, claimOrder, listOrders, takenOrder } from "../../mail/handle/orders.ts";
import { receive } from "../../mail/handle/receive.ts";
import { listMailboxEntries } from "../../mail/mailboxes/list.ts";
import { readInbox } from "../../mail/read/inbox.ts";
import { searchMail } from "../../mail/read/search.ts";
import { listSent } from "../../mail/read/sent.ts";
import { type MessageWithBody, withBody } from "../../mail/read/show.ts";
import { showThread } from "../../mail/read/thread.ts";
import { waitForEach } from "../../mail/read/wait.ts";
import { reply } from "../../mail/send/reply.ts";
import { send } from "../../mail/send/send.ts";
import { heldNotice } from "../../mail/send/sent.ts";
import type { Actor } from "../../mail/who/actor.ts";
import { identify } from "../../mail/who/identify.ts";
import { resolveMessage } from "../../mail/who/resolve.ts";
import type { PersonsCommand, RuledCommand } from "../../mail/who/rights.ts";
import { messageId } from "../../mailbox/id.ts";
import { isBroadcast } from "../../mailbox/kinds.ts";
import { isOrder, type Message } from "../../mailbox/message.ts";
import { isAwaited, isOwedMessage, type MailStatus } from "../../questions/status.ts";
import {
  answerNotes,
  askedBackClause,
  earlierClause,
  endingClause,
  endingText,
  landingClause,
  stateWord,
  statusNote,
} from "../../questions/wording.ts";
import { notifyOfSent } from "../../sweeper/notify.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { fenced, fencedInbox, fencedMessage, SAFE_BYTES } from "../fence.ts";
import { ordersLines, quotedName } from "../hooks/notice.ts";
import { betweenMarkers } from "../markers.ts";

/** One tool of coord's MCP server. `run` returns the lines of its result. */
export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  /** The command whose permission the tool shares. */
  command: Exclude<RuledCommand, PersonsCommand>;
  run(
    workspace: Workspace,
    actor: Actor,
    input: z.infer<z.ZodObject<Shape>>,
    /** The environment in which a desktop notification is sent. */
    env: Record<string, string>,
  ): string[] | Promise<string[]>;
}

// The most impatient client gives up on a tool call after two minutes.
const LONGEST_WAIT = 95 * SECOND;
const USUAL_WAIT_SECONDS = 60;
const id = z.string().describe("A message's id");
const text = z.string().describe("The body, which arrives exactly as written");
const draft = z.boolean().optional().describe(
  "Do not send it, but leave it for a person to release",
);

const due = z.string().optional().describe(
  "A deadline, such as 2h, fri or tomorrow 9am; now means that you are blocked",
);

function deadline(
  { clock, unknownZone }: Workspace,
  typed: string | undefined,
): number | undefined {
  return typed === undefined
    ? undefined
    : required(parseDeadline(typed, clock(), unknownZone), "due");
}

function dueEcho(time: number | undefined): string[] {
  return time === undefined ? [] : [`It is due ${dayAndTime(time)}.`];
}

/** Some messages with their bodies, between the markers for untrusted text. */
export function wholeMessages(messages: MessageWithBody[]): string[] {
  const lines = messages.flatMap((whole) => [
    ...fencedMessage(whole, orNull(whole.body)?.text ?? ""),
    ...orNull(whole.body)?.whole ? [] : ["Its body could not be read whole."],
    ...whole.guessed ? ["It is joined by its subject alone, which is a guess."] : [],
  ]);
  return fenced(messages, lines);
}

function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition as unknown as Tool;
}

/**
 * A list of messages: a heading for each, and its sender and subject as quoted text. `none` is the
 * line for an empty list.
 */
function rows(entries: [message: Message, fact: string][], none: string): string[] {
  if (entries.length === 0) return [none];
  const lines = entries.flatMap(([message, fact]) => [
    `[${messageId(message)}] to ${quotedName(message.mailbox)}, age ${
      shortAge(message.age)
    }, ${fact}`,
    `> ${inert(shortened(`${message.header.from ?? "?"}: ${message.header.subject ?? ""}`, 120))}`,
  ]);
  return betweenMarkers(lines);
}

export const MCP_TOOLS: Record<string, Tool> = {
  inbox: tool({
    description:
      "This repository's pending mail and new broadcasts. Each stays until reply or done.",
    input: {},
    command: "inbox",
    run(workspace, actor) {
      const inbox = readInbox(workspace, actor);
      const { acting, messages, broadcasts = [], orders } = inbox;
      if (acting.otherOwner) return ["No mail is shown."];
      return [
        `${quotedName(acting.mailbox)} has ${
          counted(messages.length + broadcasts.length, "message")
        }.`,
        ...ordersLines(orders, "the orders tool"),
        ...fencedInbox(workspace, inbox, { room: SAFE_BYTES, more: "use thread" }).lines,
      ];
    },
  }),
  thread: tool({
    description: "A message with its replies and forwards, oldest first.",
    input: { id },
    command: "thread",
    run: (workspace, actor, { id }) =>
      wholeMessages(
        showThread(workspace, actor, { reference: id }).statuses.map(answerChecker(workspace)).map((
          one,
        ) => withBody(workspace.root, one)),
      ),
  }),
  search: tool({
    description: "Mail of every mailbox that has all the words, archives included, newest first.",
    input: {
      query: z.string().describe("Words, separated by spaces"),
      owed: z.boolean().optional(),
    },
    command: "search",
    run(workspace, _actor, { query, owed }) {
      const { statuses } = searchMail(workspace, undefined, {
        words: query.split(/\s+/).filter(Boolean),
        owed,
      });
      const factOf = (one: MailStatus): string =>
        isOwedMessage(one) ? "owed" : statusNote(one) ?? one.message.folder;
      return rows(statuses.map((one) => [one.message, factOf(one)]), "No message matches.");
    },
  }),
  sent: tool({
    description: "The questions that this repository waits for; with all, also those that ended.",
    input: { all: z.boolean().optional() },
    command: "sent",
    run(workspace, actor, { all }) {
      const statuses = listSent(workspace, actor, { all }).statuses.toReversed().map(
        answerChecker(workspace),
      );
      return rows(
        statuses.map((status) => {
          const { message, state = "unknown", thread } = status;
          return [
            message,
            thread?.answer
              ? `${endingText(status)}${earlierClause(status)}${landingClause(status)}`
              : stateWord(state) + askedBackClause(status) + landingClause(status),
          ];
        }),
        "There are none.",
      );
    },
  }),
  mailboxes: tool({
    description:
      "The names that mail can be sent to, and what each repository knows. The user is @human.",
    input: {},
    command: "mailbox list",
    run(workspace) {
      const { entries } = listMailboxEntries(workspace);
      const lines = entries.flatMap(({ name, state, about }) => [
        `${inertJson(name)} ${state}`,
        ...about ? [`> ${inert(about)}`] : [],
      ]);
      return entries.some(({ about }) => about) ? betweenMarkers(lines) : lines;
    },
  }),
  wait: tool({
    description:
      "Wait for the answer to your question, for up to 95 seconds. If it is still waiting, call again or go on.",
    input: { id, timeout_seconds: z.number().min(0).optional() },
    command: "wait",
    async run(workspace, actor, { id, timeout_seconds = USUAL_WAIT_SECONDS }) {
      const timeout = Math.min(timeout_seconds * SECOND, LONGEST_WAIT);
      const waits = waitForEach(workspace, actor, { references: [id], timeout });
      const [{ status, answer, later = [] }] = await Array.fromAsync(waits);
      const asked = messageId(status.message);
      if (isAwaited(status)) {
        return [
          `${asked} is still waiting${
            status.state === "waiting" ? "" : ` (${stateWord(status.state!)})`
          }${askedBackClause(status)}.`,
        ];
      }
      const check = answerChecker(workspace);
      const answers = answer
        ? [check(answer), ...later].map((one) => withBody(workspace.root, one))
        : [];
      return [
        `${asked} was ${endingText(status)}${answer ? "" : landingClause(check(status))}.`,
        ...answerNotes(status, later),
        ...answers.length > 0 ? wholeMessages(answers) : [],
      ];
    },
  }),
  orders: tool({
    description: "The work that is queued for this repository: pending and taken orders.",
    input: {},
    command: "order list",
    run: (workspace, actor) =>
      rows(
        listOrders(workspace, actor, {}).orders.map(({ order, heldFor }) => [
          order,
          heldFor ? `taken ${claimAge(ageSeconds(heldFor))} ago` : "pending",
        ]),
        "No orders are pending or taken.",
      ),
  }),
  send: tool({
    description:
      "Ask another repository a question, or with reply_expected false, tell it something. " +
      "Ask @human, the user, only for a decision that neither the code nor this session can give.",
    input: {
      to: z.string().describe("A mailbox, or @human"),
      subject: z.string(),
      message: text,
      reply_expected: z.boolean().optional(),
      options: z.array(z.string()).optional().describe("Up to nine answers to choose from"),
      due,
      draft,
    },
    command: "send",
    async run(workspace, actor, { message: body, reply_expected = true, ...input }, env) {
      const due = deadline(workspace, input.due);
      const sent = await send(workspace, actor, {
        ...input,
        body,
        due,
        kind: reply_expected ? "question" : "notice",
      });
      await notifyOfSent(workspace, [sent], env);
      return [sent.isHeld ? `${heldNotice(sent)}.` : `Sent ${messageId(sent)}.`, ...dueEcho(due)];
    },
  }),
  reply: tool({
    description:
      "Answer a message, which ends it. If it has follow-ups, give the id of the last. In the thread of your own request, it sends a follow-up. " +
      "Thanks need no reply: use done.",
    input: {
      id,
      message: text,
      reply_expected: z.boolean().optional().describe(
        "With keep_open, true asks the asker back. Once your own request has ended, true asks again, and false sends a notice",
      ),
      keep_open: z.boolean().optional().describe(
        "The question stays owed. Use it while any of the work or the answer is missing",
      ),
      due,
      draft,
    },
    command: "send",
    async run(
      workspace,
      actor,
      { id, message: body, reply_expected: replyExpected, keep_open: keepOpen, ...input },
      env,
    ) {
      const due = deadline(workspace, input.due);
      const replied = await reply(workspace, actor, {
        ...input,
        reference: id,
        body,
        replyExpected,
        keepOpen,
        due,
      });
      await notifyOfSent(workspace, [replied.reply], env);
      if (replied.reply.isHeld) return [`${heldNotice(replied.reply)}.`];
      const which = messageId(replied.reply);
      if (replied.isUnfinished) return [`The reply is ${which}. The original is still pending.`];
      if (replied.outcome === "same text exists") return [`That was sent already, as ${which}.`];
      if (replied.outcome === "sent another") return [`Sent ${which}. It had a reply already.`];
      return [`Sent ${which}.`, ...dueEcho(due)];
    },
  }),
  done: tool({
    description:
      "Archive a message without answering it, or mark a broadcast seen. A follow-up's id closes its question.",
    input: { id },
    command: "done",
    async run(workspace, actor, { id }) {
      const message = resolveMessage(workspace, id, actor);
      if (isBroadcast(message)) {
        await receive(
          workspace,
          identify(workspace, actor, { changesMail: true }),
          () => [message],
        );
        return [`Marked ${messageId(message)} seen.`];
      }
      const { failures, archived, archivedAlready, finished, lost, followUps } = await closeMail(
        workspace,
        actor,
        {
          closing: { references: [id] },
        },
      );
      if (failures > 0) throw failure(`${messageId(message)} was not archived`, "");
      const clause = [...archivedAlready, ...finished, ...lost].map(endingClause).join("");
      return [
        archived?.length
          ? `Archived ${messageId(archived[0])}${
            followUps > 0 ? ", with its follow-ups" : ""
          }${clause}.`
          : `${messageId(message)} was handled already${clause}.`,
      ];
    },
  }),
  order: tool({
    description:
      "Take an order or an approved question (claim), say that an order is done, or return either. Without an id, claim takes the oldest order.",
    input: {
      action: z.enum(["claim", "done", "return"]),
      id: id.optional(),
      message: z.string().optional().describe("With done: what to tell the order's sender"),
    },
    command: "order",
    async run(workspace, actor, { action, id, message }) {
      if (message !== undefined && action !== "done") {
        throw usageError("only done takes a message", "leave it out");
      }
      if (action === "claim") {
        const order = await claimOrder(workspace, actor, id);
        const { messages, endWith, caution } = takenOrder(workspace, order);
        return [
          `Took ${messageId(order)}. To end it, ${
            isOrder(order) ? "give" : "reply to"
          } ${endWith}.`,
          ...caution ? [caution] : [],
          ...wholeMessages(messages),
        ];
      }
      if (id === undefined) throw usageError(`${action} needs an id`, "the orders tool lists them");
      const order = await advanceOrder(workspace, actor, {
        reference: id,
        step: action,
        tell: message,
      });
      return [
        `Order ${messageId(order)} is ${action === "done" ? "done" : "pending again"}.`,
        ...order.held ? [`The message ${heldNotice(order.held)}.`] : [],
      ];
    },
  }),
};
