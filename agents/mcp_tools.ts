import { z } from "zod";
import { randomHex } from "../core/atomic.ts";
import { shortAge } from "../core/duration.ts";
import { failure } from "../core/errors.ts";
import { inert, inertJson } from "../core/escape.ts";
import { counted, shortened } from "../core/words.ts";
import { closeMail } from "../mail/handle/close.ts";
import { receive } from "../mail/handle/receive.ts";
import { listMailboxEntries } from "../mail/mailboxes/list.ts";
import { readInbox } from "../mail/read/inbox.ts";
import { searchMail } from "../mail/read/search.ts";
import { listSent } from "../mail/read/sent.ts";
import { showThread } from "../mail/read/thread.ts";
import { reply } from "../mail/send/reply.ts";
import { send } from "../mail/send/send.ts";
import { heldNotice } from "../mail/send/sent.ts";
import type { Actor } from "../mail/who/actor.ts";
import { identify } from "../mail/who/identify.ts";
import { resolveMessage } from "../mail/who/resolve.ts";
import type { PersonsCommand, RuledCommand } from "../mail/who/rights.ts";
import { messageId } from "../mailbox/id.ts";
import { isShared } from "../mailbox/kinds.ts";
import { type Message, readBody } from "../mailbox/message.ts";
import { isOwed } from "../questions/status.ts";
import { endingClause, statusNote } from "../questions/wording.ts";
import type { Workspace } from "../state/workspace.ts";
import { betweenMarkers, fence, fencedMessage, inFetchingOrder, SAFE_BYTES } from "./fence.ts";
import { quotedName } from "./notice.ts";

/** A tool that an agent calls. `run` returns the lines of its result. */
export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  /** The command whose right it shares. */
  command: Exclude<RuledCommand, PersonsCommand>;
  run(
    workspace: Workspace,
    actor: Actor,
    input: z.infer<z.ZodObject<Shape>>,
  ): string[] | Promise<string[]>;
}

const MOST_ROWS = 40;
const id = z.string().describe("A message's id");
const text = z.string().describe("The body, which arrives exactly as written");
const draft = z.boolean().optional().describe(
  "Do not send it, but leave it for a person to release",
);

function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition as unknown as Tool;
}

/** A heading for each message, with its subject inside the fence. */
function rows(entries: [message: Message, fact: string][], none: string): string[] {
  if (entries.length === 0) return [none];
  const lines = entries.slice(0, MOST_ROWS).flatMap(([message, fact]) => [
    `[${messageId(message)}] to ${quotedName(message.mailbox)}, age ${
      shortAge(message.age)
    }, ${fact}`,
    `> ${inert(shortened(`${message.header.from ?? "?"}: ${message.header.subject ?? ""}`, 120))}`,
  ]);
  const left = entries.length - MOST_ROWS;
  return [...betweenMarkers(lines, randomHex(16)), ...left > 0 ? [`And ${left} more.`] : []];
}

export const MCP_TOOLS: Record<string, Tool> = {
  inbox: tool({
    description:
      "This repository's pending mail and new broadcasts. Each stays until reply or done.",
    input: {},
    command: "inbox",
    run(workspace, actor) {
      const { acting, messages, broadcasts = [], statusOf } = readInbox(workspace, actor);
      if (acting.otherOwner) return ["No mail is shown."];
      const all = inFetchingOrder([...messages, ...broadcasts]);
      const options = {
        root: workspace.root,
        statusOf,
        room: SAFE_BYTES,
        nonce: randomHex(16),
        more: "use thread",
      };
      return [
        `${quotedName(acting.mailbox)} has ${counted(all.length, "message")}.`,
        ...fence(all, options).lines,
      ];
    },
  }),
  thread: tool({
    description: "A message with its replies and forwards, oldest first.",
    input: { id },
    command: "thread",
    run(workspace, actor, { id }) {
      const { messages, statusOf } = showThread(workspace, actor, { reference: id });
      const lines = messages.flatMap((message) => {
        const body = readBody(workspace.root, message);
        return [
          ...fencedMessage(statusOf(message), body.known ? body.value.text : ""),
          ...body.known && body.value.whole ? [] : ["Its body could not be read whole."],
          ...message.guessed ? ["It is joined by its subject alone, which is a guess."] : [],
        ];
      });
      return betweenMarkers(lines, randomHex(16));
    },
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
      return rows(
        statuses.map((
          one,
        ) => [one.message, isOwed(one) ? "owed" : statusNote(one) ?? one.message.folder]),
        "No message matches.",
      );
    },
  }),
  sent: tool({
    description: "The questions that this repository waits for; with all, also those that ended.",
    input: { all: z.boolean().optional() },
    command: "sent",
    run(workspace, actor, { all }) {
      const statuses = listSent(workspace, actor, { all }).statuses.toReversed();
      return rows(
        statuses.map((
          { message, state = "unknown", answer },
        ) => [message, answer ? `${state} by ${messageId(answer)}` : state]),
        "There are none.",
      );
    },
  }),
  mailboxes: tool({
    description: "The names that mail can be sent to.",
    input: {},
    command: "mailbox list",
    run: (workspace) =>
      listMailboxEntries(workspace).entries.map(({ name, state }) => `${inertJson(name)} ${state}`),
  }),
  send: tool({
    description:
      "Ask another repository a question, or with reply_expected false, tell it something.",
    input: {
      to: z.string().describe("A mailbox"),
      subject: z.string(),
      message: text,
      reply_expected: z.boolean().optional(),
      draft,
    },
    command: "send",
    async run(workspace, actor, { to, subject, message: body, reply_expected = true, draft }) {
      const kind = reply_expected ? "question" : "notice";
      const sent = await send(workspace, actor, { to, subject, body, kind, draft });
      return [sent.isHeld ? `${heldNotice(sent)}.` : `Sent ${messageId(sent)}.`];
    },
  }),
  reply: tool({
    description: "Answer a message, which archives it. On your own message, it sends a follow-up.",
    input: { id, message: text, reply_expected: z.boolean().optional(), draft },
    command: "send",
    async run(workspace, actor, { id, message: body, reply_expected: replyExpected, draft }) {
      const replied = await reply(workspace, actor, { reference: id, body, replyExpected, draft });
      if (replied.reply.isHeld) return [`${heldNotice(replied.reply)}.`];
      const which = messageId(replied.reply);
      if (replied.isUnfinished) return [`The reply is ${which}. The original is still pending.`];
      if (replied.outcome === "same text exists") return [`That was sent already, as ${which}.`];
      if (replied.outcome === "sent another") return [`Sent ${which}. It had a reply already.`];
      if (replied.outcome !== "other text exists") return [`Sent ${which}.`];
      return [
        `Not sent: it had the reply ${which} already, and is now archived. Call again to send this too.`,
      ];
    },
  }),
  done: tool({
    description: "Archive a message without answering it, or mark a broadcast seen.",
    input: { id },
    command: "done",
    async run(workspace, actor, { id }) {
      const message = resolveMessage(workspace, id, actor);
      if (isShared(message)) {
        await receive(
          workspace,
          identify(workspace, actor, { changesMail: true }),
          () => [message],
        );
        return [`Marked ${messageId(message)} seen.`];
      }
      const { failures, archived, archivedAlready, finished, lost } = await closeMail(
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
          ? `Archived ${messageId(message)}${clause}.`
          : `${messageId(message)} was handled already${clause}.`,
      ];
    },
  }),
};
