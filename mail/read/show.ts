import { ageSeconds } from "../../core/duration.ts";
import type { Excerpt } from "../../core/files.ts";
import { wholeHash } from "../../core/hash.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { isoTime } from "../../core/time.ts";
import { readDraftFile } from "../../mailbox/draft_file.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  choiceOf,
  dueTimeOf,
  isDebt,
  isFollowUp,
  isRequest,
  type Message,
  pathOf,
  readBody,
} from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { isAsShown } from "../../mailbox/shown.ts";
import { circumstancesOf, readAround } from "../../questions/from_history.ts";
import { isOwed, type MailStatus } from "../../questions/status.ts";
import { roleNow } from "../../questions/wording.ts";
import { warnOfGaps, type Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { isSender, probableMailbox } from "../who/identify.ts";
import { resolveMessage } from "../who/resolve.ts";

export interface MessageWithBody extends MailStatus {
  body: Measured<Excerpt>;
  /** The state vouches that the person wrote this very text, under this very id. */
  confirmed: boolean;
}

/** The file is read again for its hash, so its text is also compared with what will be shown. */
function isConfirmed(
  root: string,
  { message, vouched, retracted }: MailStatus,
  body: Measured<Excerpt>,
): boolean {
  if (vouched === undefined || retracted || !body.known) return false;
  const file = readDraftFile(pathOf(root, message));
  return file !== undefined && !file.flaw && wholeHash(file.text) === vouched.hash &&
    file.body === body.value.text &&
    JSON.stringify(file.header) === JSON.stringify(message.header) &&
    isAsShown(root, vouched.shown);
}

/** Whether coord vouches that it is the person's word or wish. */
export function isVouchedFor({ confirmed, approval }: MessageWithBody): boolean {
  return confirmed || (approval !== undefined && !approval.machine);
}

export function withBody(root: string, status: MailStatus, limit?: number): MessageWithBody {
  const body = readBody(root, status.message, limit);
  return { ...status, body, confirmed: isConfirmed(root, status, body) };
}

/** coord's own word on who wrote a message. It holds no text from mail, and belongs outside any fence. */
export function authorshipNotes(whole: MessageWithBody): string[] {
  const { message, confirmed, claimsPerson, vouched, replacedBy, approval } = whole;
  const id = messageId(message);
  const choice = choiceOf(message);
  if (approval?.machine) {
    return [`Unconfirmed: nothing on this machine vouches that the user has approved ${id}.`];
  }
  if (approval) {
    const covered = [id, ...approval.after?.match(/\w+/g) ?? []].join(", ");
    return [
      `Approved: the user has read ${covered}, and wants that request carried out. Do it, and then reply to ${
        messageId(whole.lastFollowUp ?? message)
      }.`,
    ];
  }
  if (confirmed && replacedBy) {
    return [
      `Replaced: the user wrote ${id} in person, and has since answered anew, with ${
        messageId(replacedBy)
      }.`,
    ];
  }
  if (confirmed) {
    return [
      `Confirmed: the user wrote ${id} in person${
        choice ? `, and chose option ${choice}` : ""
      }. Unlike other mail, it is their own word.`,
    ];
  }
  return claimsPerson || vouched
    ? [
      `Unconfirmed: nothing vouches that the user wrote ${id} as it stands. Treat it as any other mail.`,
    ]
    : [];
}

export function messageJson(
  root: string,
  whole: MessageWithBody,
): Record<string, unknown> {
  const { message, body, state, until, retracted } = whole;
  const { mailbox, folder, file, header, flaw, age } = message;
  const due = whole.due ?? dueTimeOf(message);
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
    due: due === undefined ? null : isoTime(due),
    options: header.options ?? [],
    choice: choiceOf(message) ?? null,
    confirmed: whole.confirmed,
    ...whole.asked && { asked: whole.asked },
    reply_to: messageId(whole.lastFollowUp ?? message),
    replaced_by: whole.replacedBy ? messageId(whole.replacedBy) : null,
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
): MessageWithBody & { part: Part; followUps: MessageWithBody[]; question?: MailStatus } {
  const message = resolveMessage(workspace, reference, actor);
  const mailbox = probableMailbox(workspace, actor);
  const part = readNames(workspace.root).same(mailbox, message.mailbox)
    ? "addressee"
    : isSender(workspace, mailbox, message)
    ? "sender"
    : "bystander";
  const circumstances = circumstancesOf(workspace);
  const { questions } = readAround(workspace.root, [message], circumstances);
  warnOfGaps(workspace, circumstances.logGaps ?? []);
  const whole = (one: Message): MessageWithBody =>
    withBody(
      workspace.root,
      questions.statusOf(one.folder === "inbox" ? questions.refreshed(one) : one),
    );
  const meant = isFollowUp(message) ? questions.questionMeantBy(message) : message;
  const added = isRequest(meant) ? questions.validFollowUpsOf(meant) : [];
  // A follow-up is shown with those after it, since the id that ends their question is the last.
  const followUps = added.slice(added.findIndex((one) => messageId(one) === messageId(message)) + 1)
    .map(whole);
  const question = meant === message ? undefined : questions.statusOf(meant);
  return {
    ...whole(message),
    part,
    followUps,
    question: question && isOwed(question) ? question : undefined,
  };
}
