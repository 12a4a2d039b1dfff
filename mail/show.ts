import { ageSeconds } from "../core/duration.ts";
import type { Excerpt } from "../core/files.ts";
import { type Measured, orNull } from "../core/measured.ts";
import { messageId } from "../mailbox/id.ts";
import { isDebt, type Message, pathOf, readBody, roleOf } from "../mailbox/message.ts";
import { readNames } from "../mailbox/root.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Actor, probableMailbox } from "./actor.ts";
import { resolveMessage } from "./resolve.ts";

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
    age_seconds: ageSeconds(age),
    flaw: flaw ?? null,
    body: orNull(body)?.text ?? null,
    whole: orNull(body)?.whole ?? false,
  };
}

/** One message, wherever it lies, and whether it is addressed to the actor. */
export function showMessage(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): WholeMessage & { isOwn: boolean } {
  const message = resolveMessage(workspace, reference, actor);
  const isOwn = readNames(workspace.root).same(probableMailbox(workspace, actor), message.mailbox);
  return { ...withBody(workspace.root, message), isOwn };
}
