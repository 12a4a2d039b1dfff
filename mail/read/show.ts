import { ageSeconds } from "../../core/duration.ts";
import { inert } from "../../core/escape.ts";
import type { Excerpt } from "../../core/files.ts";
import { wholeHash } from "../../core/hash.ts";
import { type Measured, orNull } from "../../core/measured.ts";
import { isoTime } from "../../core/time.ts";
import { counted, someOf } from "../../core/words.ts";
import { readDraftFile } from "../../mailbox/draft_file.ts";
import { messageId } from "../../mailbox/id.ts";
import {
  choiceOf,
  dueTimeOf,
  isDebt,
  isOrder,
  type Message,
  pathOf,
  readBody,
} from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { isAsShown } from "../../mailbox/shown.ts";
import { circumstancesOf, readAround } from "../../questions/from_history.ts";
import type { MailStatus } from "../../questions/status.ts";
import { isOpen, type Thread } from "../../questions/thread.ts";
import { landingDetails, landingText } from "../../questions/wording.ts";
import { warnOfGaps, type Workspace } from "../../workspace/workspace.ts";
import { landingJson } from "../landing/landing.ts";
import type { Actor } from "../who/actor.ts";
import { isSender, probableMailbox } from "../who/identify.ts";
import { ownerOf, worktreeName } from "../who/owner.ts";
import { resolveMessage } from "../who/resolve.ts";

export interface MessageWithBody extends MailStatus {
  body: Measured<Excerpt>;
  /** The state vouches that the person wrote this very text, under this very id. */
  confirmed: boolean;
}

/**
 * Whether the state's hash matches this message. Hashing reads the file a second time, so that
 * reading is also compared with the text that will be shown.
 */
function isConfirmed(
  root: string,
  { message, confirmation, retracted }: MailStatus,
  body: Measured<Excerpt>,
): boolean {
  if (confirmation === undefined || retracted || !body.known) return false;
  const file = readDraftFile(pathOf(root, message));
  return file !== undefined && !file.flaw && wholeHash(file.text) === confirmation.hash &&
    file.body === body.value.text &&
    JSON.stringify(file.header) === JSON.stringify(message.header) &&
    isAsShown(root, confirmation.shown);
}

/** Whether coord vouches that the person wrote or approved a message. */
export function isVouchedFor({ confirmed, thread }: MessageWithBody): boolean {
  return confirmed || thread?.isAuthorised === true;
}

export function withBody(root: string, status: MailStatus, limit?: number): MessageWithBody {
  const body = readBody(root, status.message, limit);
  return { ...status, body, confirmed: isConfirmed(root, status, body) };
}

/** What coord knows of who wrote or approved a message. */
function authorshipNotes(whole: MessageWithBody): string[] {
  const { message, confirmed, claimsPerson, confirmation, replacedBy, thread } = whole;
  const { approval, lastFollowUp = message } = thread ?? {};
  const id = messageId(message);
  const choice = choiceOf(message);
  if (approval?.machine) {
    return [`Unconfirmed: nothing on this machine vouches that the user has approved ${id}.`];
  }
  if (approval) {
    const covered = [id, ...approval.after?.match(/\w+/g) ?? []].join(", ");
    const last = messageId(lastFollowUp);
    const end = isOrder(message)
      ? `end it with \`coord order done ${last}\``
      : `reply to ${last}. While any of it is unfinished, reply with \`coord send --reply-to ${last} --keep-open\``;
    return [
      `Approved: the user has read ${covered}, and wants that request carried out. First take it with \`coord order claim ${id}\`, unless you have. Do it, commit it if you are going to commit, and then ${end}`,
    ];
  }
  if (confirmed && replacedBy) {
    return [
      `Replaced: the user wrote ${id} in person, and has since answered anew, with ${
        messageId(replacedBy)
      }.`,
    ];
  }
  if (confirmed && thread?.kind === "order" && isOpen(thread) && !thread.isAuthorised) {
    return [
      `Not now: the user wrote ${id} in person, but it has since been snoozed or followed up. Wait for their approval.`,
    ];
  }
  if (confirmed) {
    return [
      `Confirmed: the user wrote ${id} in person${
        choice ? `, and chose option ${choice}` : ""
      }. Unlike other mail, it is their own word.`,
    ];
  }
  return claimsPerson || confirmation
    ? [
      `Unconfirmed: nothing vouches that the user wrote ${id} as it stands. Treat it as any other mail.`,
    ]
    : [];
}

/**
 * coord's own words about a message. They hold no text from mail, and are printed outside the
 * markers around untrusted text.
 */
export function notesOn(whole: MessageWithBody): string[] {
  const { message, thread, landing, changedFiles = [] } = whole;
  const id = messageId(message);
  const owner = ownerOf(thread);
  return [
    ...authorshipNotes(whole),
    owner &&
    `Taken: the worktree ${worktreeName(owner)} has ${id}. If that is not yours, leave it.`,
    landing && `The work for ${id} ${landingText(landing)}.`,
    changedFiles.length > 0 &&
    `Changed: ${messageId(thread?.answer ?? message)} names ${
      counted(changedFiles.length, "file that has", "files that have")
    } changed since it was written, so it may no longer be true.`,
  ].filter((note) => typeof note === "string");
}

/**
 * What git shows about a message, as lines that count as untrusted, since they hold names of
 * branches and files.
 */
export function gitFactLines({ landing, changedFiles = [] }: MailStatus): string[] {
  return [
    landing?.commit && `work: ${landing.state}, ${landingDetails(landing)}`,
    changedFiles.length > 0 && `changed since: ${someOf(changedFiles, 5)}`,
  ].flatMap((line) => line ? inert(line) : []);
}

export function messageJson(
  root: string,
  whole: MessageWithBody,
): Record<string, unknown> {
  const { message, body, state, thread, retracted } = whole;
  const { snoozedUntil: until, lastFollowUp = message, due = dueTimeOf(message) } = thread ?? {};
  const { mailbox, folder, file, header, flaw, age } = message;
  return {
    id: messageId(message),
    mailbox,
    folder,
    file,
    path: pathOf(root, message),
    role: whole.role,
    debt: isDebt(message),
    state: state ?? null,
    waits_on: whole.waitsOn ?? null,
    snoozed_until: until === undefined ? null : isoTime(until),
    retracted: retracted ?? false,
    from: header.from ?? null,
    subject: header.subject ?? null,
    in_reply_to: header.inReplyTo ?? null,
    forwarded_from: header.forwardedFrom ?? null,
    forwarded_id: header.forwardedId ?? null,
    drafted_by: header.draftedBy ?? null,
    branch: header.branch ?? null,
    commit: header.commit ?? null,
    changed_files: (thread?.answer ? undefined : whole.changedFiles) ?? null,
    landing: landingJson(whole.landing),
    due: due === undefined ? null : isoTime(due),
    options: header.options ?? [],
    choice: choiceOf(message) ?? null,
    confirmed: whole.confirmed,
    ...whole.asked && { asked: whole.asked },
    reply_to: messageId(lastFollowUp),
    replaced_by: whole.replacedBy ? messageId(whole.replacedBy) : null,
    age_seconds: ageSeconds(age),
    flaw: flaw ?? null,
    body: orNull(body)?.text ?? null,
    whole: orNull(body)?.whole ?? false,
  };
}

/** The actor's relation to a message. */
export type Part = "addressee" | "sender" | "bystander";

/** One message, wherever it lies. */
export function showMessage(
  workspace: Workspace,
  actor: Actor,
  reference: string,
): MessageWithBody & { part: Part; followUps: MessageWithBody[]; meant?: Thread } {
  const message = resolveMessage(workspace, reference, actor);
  const mailbox = probableMailbox(workspace, actor);
  const part = readNames(workspace.root).same(mailbox, message.mailbox)
    ? "addressee"
    : isSender(workspace, mailbox, message)
    ? "sender"
    : "bystander";
  const circumstances = circumstancesOf(workspace);
  const { threads } = readAround(workspace.root, [message], circumstances);
  warnOfGaps(workspace, circumstances.logGaps ?? []);
  const whole = (one: Message): MessageWithBody => withBody(workspace.root, threads.statusOf(one));
  const thread = threads.meantBy(message);
  const added = thread?.followUps ?? [];
  // A follow-up is shown with those after it, since the id that ends their question is the last.
  const followUps = added.slice(added.findIndex((one) => messageId(one) === messageId(message)) + 1)
    .map(whole);
  return {
    ...whole(message),
    part,
    followUps,
    meant: thread && isOpen(thread) ? thread : undefined,
  };
}
