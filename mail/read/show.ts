import { ageSeconds } from "../../core/duration.ts";
import type { Excerpt } from "../../core/files.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { isoTime } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { isDebt, isQuestion, type Message, pathOf, readBody } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { circumstancesOf, readAround } from "../../questions/from_history.ts";
import type { Status } from "../../questions/status.ts";
import { roleNow } from "../../questions/wording.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { isSender, probableMailbox } from "../who/identify.ts";
import { resolveMessage } from "../who/resolve.ts";

export interface WholeMessage extends Status {
  body: Measured<Excerpt>;
}

export function withBody(root: string, status: Status): WholeMessage {
  return { ...status, body: readBody(root, status.message) };
}

export function messageJson(
  root: string,
  whole: WholeMessage,
): Record<string, unknown> {
  const { message, body, state, until, retracted } = whole;
  const { mailbox, folder, file, header, flaw, age } = message;
  return {
    id: messageId(message),
    mailbox,
    folder,
    file,
    path: pathOf(root, message),
    role: roleNow(whole),
    debt: isDebt(message),
    state: state ?? null,
    snoozed_until: until === undefined ? null : isoTime(until),
    retracted: retracted ?? false,
    from: header.from ?? null,
    subject: header.subject ?? null,
    in_reply_to: header.inReplyTo ?? null,
    forwarded_from: header.forwardedFrom ?? null,
    forwarded_id: header.forwardedId ?? null,
    drafted_by: header.draftedBy ?? null,
    age_seconds: ageSeconds(age),
    flaw: flaw ?? null,
    body: orNull(body)?.text ?? null,
    whole: orNull(body)?.whole ?? false,
  };
}

/** What the actor is to a message. */
export type Part = "addressee" | "sender" | "bystander";

/** One message, wherever it lies. */
export function showMessage(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): WholeMessage & { part: Part; followUps: WholeMessage[] } {
  const message = resolveMessage(workspace, reference, actor);
  const mailbox = probableMailbox(workspace, actor);
  const part = readNames(workspace.root).same(mailbox, message.mailbox)
    ? "addressee"
    : isSender(workspace, mailbox, message)
    ? "sender"
    : "bystander";
  const { questions } = readAround(workspace.root, [message], circumstancesOf(workspace));
  const whole = (one: Message): WholeMessage => withBody(workspace.root, questions.statusOf(one));
  const followUps = isQuestion(message) ? questions.validFollowUpsOf(message).map(whole) : [];
  return { ...whole(message), part, followUps };
}
