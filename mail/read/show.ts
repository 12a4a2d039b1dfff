import { ageSeconds } from "../../core/duration.ts";
import type { Excerpt } from "../../core/files.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { messageId } from "../../mailbox/id.ts";
import { isDebt, type Message, pathOf, readBody, roleOf } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { isSender, probableMailbox } from "../who/identify.ts";
import { resolveMessage } from "../who/resolve.ts";

export interface WholeMessage {
  message: Message;
  body: Measured<Excerpt>;
}

export function withBody(root: string, message: Message): WholeMessage {
  return { message, body: readBody(root, message) };
}

export function messageJson(
  root: string,
  { message, body }: WholeMessage,
): Record<string, unknown> {
  const { mailbox, folder, file, header, flaw, age } = message;
  return {
    id: messageId(message),
    mailbox,
    folder,
    file,
    path: pathOf(root, message),
    role: roleOf(message),
    debt: isDebt(message),
    from: header.from ?? null,
    subject: header.subject ?? null,
    in_reply_to: header.inReplyTo ?? null,
    forwarded_from: header.forwardedFrom ?? null,
    forwarded_id: header.forwardedId ?? null,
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
): WholeMessage & { part: Part } {
  const message = resolveMessage(workspace, reference, actor);
  const mailbox = probableMailbox(workspace, actor);
  const part = readNames(workspace.root).same(mailbox, message.mailbox)
    ? "addressee"
    : isSender(workspace, mailbox, message)
    ? "sender"
    : "bystander";
  return { ...withBody(workspace.root, message), part };
}
