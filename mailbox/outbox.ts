import { attemptRead } from "../core/errors.ts";
import { exists, statIfPresent } from "../core/files.ts";
import { type DraftFile, draftNames, readDraftFile } from "./draft_file.ts";
import { ALL_FOLDERS, readHistory } from "./history.ts";
import { messageId } from "./id.ts";
import { isRepositoryMailbox } from "./kinds.ts";
import { type Address, type Message, pathOf } from "./message.ts";
import { ageOf, nameFault } from "./names.ts";
import { lineOfSuccessors } from "./retirement.ts";
import { entriesOf } from "./root.ts";

// The outbox holds mail that an agent has written and that waits for a person. None of it has been
// sent.

const ENDINGS = ["rejected", "retracted"] as const;

/**
 * How a held message can end without being sent. It then lies in the outbox's subfolder of that
 * name.
 */
export type Unsent = typeof ENDINGS[number];

/** A message that an agent has written, and that lies in its outbox until a person releases it. */
export interface HeldMessage extends DraftFile {
  kind: "held";
  /** The message's id, which it keeps when it is delivered. */
  id: string;
  /** The mailbox whose outbox holds it. The file's own `from` line is ignored. */
  from: string;
  /** The message as it would be once delivered. */
  message: Message;
  /** The id of the message that it replies to. */
  question?: string;
  ending?: Unsent;
}

export function outboxPath(root: string, mailbox: string, ending?: Unsent): string {
  return `${root}/${mailbox}/outbox${ending ? `/${ending}` : ""}`;
}

function readHeld(root: string, from: string, now: number, ending?: Unsent): HeldMessage[] {
  const outbox = outboxPath(root, from, ending);
  return draftNames(outbox).flatMap((file) => {
    const draft = readDraftFile(`${outbox}/${file}`);
    if (draft === undefined) return [];
    const { header, fields } = draft;
    const message: Message = {
      mailbox: header.to ?? from,
      folder: fields.order === "yes" ? "orders" : "inbox",
      file,
      header: { ...header, from },
      age: ageOf(file, now),
    };
    return [{
      ...draft,
      kind: "held",
      id: messageId(message),
      from,
      message,
      question: header.inReplyTo,
      ending,
    }];
  });
}

/** Whether a held message's `to` is a valid mailbox name. Any agent can write that line. */
export function hasAddressee({ header: { to } }: HeldMessage): boolean {
  return to !== undefined && (!isRepositoryMailbox(to) || nameFault(to) === undefined);
}

/** Where a held message was delivered, if a release has delivered it. */
export function arrivalOf(root: string, held: HeldMessage): Address | undefined {
  if (!hasAddressee(held)) return undefined;
  return lineOfSuccessors(root, held.message.mailbox)
    .flatMap((mailbox) =>
      ALL_FOLDERS.map((folder) => ({ mailbox, folder, file: held.message.file }))
    )
    .find((address) =>
      attemptRead(pathOf(root, address), () => statIfPresent(pathOf(root, address)))
    );
}

/**
 * The messages in a mailbox's outbox, oldest first. After a crash, some of them may already have
 * been delivered.
 */
export function readOutbox(root: string, mailbox: string, now: number): HeldMessage[] {
  return readHeld(root, mailbox, now).filter(({ message: { file } }) =>
    !ENDINGS.some((ending) => exists(`${outboxPath(root, mailbox, ending)}/${file}`))
  );
}

/** The messages in a mailbox's outbox that still wait for a person. */
export function readStillHeld(root: string, mailbox: string, now: number): HeldMessage[] {
  if (!hasOutbox(root, mailbox)) return [];
  return readOutbox(root, mailbox, now).filter((held) => !arrivalOf(root, held));
}

/**
 * A mailbox's messages that were never delivered: those still held, and those rejected or
 * retracted.
 */
export function readUndelivered(root: string, mailbox: string, now: number): HeldMessage[] {
  if (!hasOutbox(root, mailbox)) return [];
  return [
    ...readStillHeld(root, mailbox, now),
    ...readEnded(root, mailbox, now).filter((held) => !arrivalOf(root, held)),
  ];
}

/**
 * The held messages that were rejected or retracted. Another machine may have released one of them
 * all the same.
 */
export function readEnded(root: string, mailbox: string, now: number): HeldMessage[] {
  return ENDINGS.flatMap((ending) => readHeld(root, mailbox, now, ending));
}

/** Whether a mailbox has an outbox. Most have none, so this saves listing it. */
export function hasOutbox(root: string, mailbox: string): boolean {
  return entriesOf(root, mailbox)?.some(({ name }) => name === "outbox") ?? false;
}

/** The ending of the file name of the notice that tells an agent that its message was rejected. */
export function rejectionSuffix(id: string): string {
  return `-${id}-rejected.md`;
}

/** The notice that tells a message's writer of its rejection, if one was sent. */
export function rejectionNoticeOf(
  root: string,
  { from, id }: HeldMessage,
  now: number,
): Message | undefined {
  return readHistory(root, {
    now,
    mailboxes: [from],
    folders: ["inbox", "archive"],
    wanted: ({ file }) => file.endsWith(rejectionSuffix(id)),
  }).messages[0];
}
