import { CoordError, failure } from "../../core/errors.ts";
import { someOf } from "../../core/words.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { readMachines } from "../../mailbox/sync/machines.ts";
import { isOwed, type MailStatus, type Questions } from "../../questions/status.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type MessageWithBody, withBody } from "../read/show.ts";
import type { Letter } from "../send/letter.ts";
import { isPersonPresent, requirePerson } from "./rights.ts";

// An act that ends a question has seen its last follow-up, and only a person's yes is confirmed.

/** What a person is shown before an act. */
export interface Showing {
  /** Questions, each followed by its follow-ups. */
  messages: MessageWithBody[];
  /** What would be sent. Without it, the questions would be closed. */
  letter?: Letter;
  /** The question would be approved instead, with the letter as a note. */
  act?: "approve";
}

/** A workspace with a front end that can ask the person. */
export interface Attended extends Workspace {
  confirm?(showing: Showing): boolean | Promise<boolean>;
}

export function canAsk(workspace: Attended): boolean {
  return isPersonPresent(workspace) && workspace.confirm !== undefined;
}

/** A correction that waits for the person's release is a follow-up that nobody has seen. */
export function refuseHeldFollowUp(
  { root }: Workspace,
  { names, now, statusOf }: Questions,
  message: Message,
): void {
  const asker = isOwed(statusOf(message)) ? names.find(message.header.from) : undefined;
  const ids = [messageId(message), forwardedId(message) ?? ""];
  const held = asker && readStillHeld(root, asker, now)
    .find(({ header }) => header.followUp && ids.includes(header.inReplyTo!));
  if (!held) return;
  throw failure(
    `nothing was done, since ${asker} has followed ${ids[0]} up, and that is held`,
    `a person must first release or reject it, as with "coord drafts release ${held.id}"`,
  );
}

/** Shows some messages and a letter, and throws unless the person says yes. Returns the record of what was shown. */
export async function askPerson(
  workspace: Attended,
  statuses: MailStatus[],
  letter?: Letter,
  act?: Showing["act"],
): Promise<string> {
  const { root } = workspace;
  requirePerson(workspace, "as the person");
  const record = recordOfShown(root, statuses.map(({ message }) => message));
  const messages = statuses.map((status) => withBody(root, status));
  if (await workspace.confirm?.({ messages, letter, act })) return record;
  throw failure(`nothing was ${act ? "approved" : letter ? "sent" : "archived"}`, "");
}

/** A question as it stands: itself, and its follow-ups. */
export function withFollowUps(questions: Questions, question: Message): Message[] {
  return [question, ...questions.validFollowUpsOf(question)];
}

/** The refusal of an act that has not named the last follow-up. A front end prints `news`. */
export class UnseenFollowUps extends CoordError {
  constructor(readonly news: MessageWithBody[], unseen: MailStatus[]) {
    const ids = (pick: (status: MailStatus) => Message): string =>
      someOf(unseen.map(pick).map(messageId), 8);
    super({
      kind: "failed",
      problem: `nothing was done, since ${ids(({ message }) => message)} ${
        unseen.length > 1 ? "have" : "has"
      } been followed up`,
      remedy: `read what is new, and then name ${ids(({ lastFollowUp }) => lastFollowUp!)} instead`,
    });
  }
}

/** Whether a message is one of some others, or the copy that one of them was forwarded as. */
function isAmong(questions: Questions, named: Message[]): (message: Message) => boolean {
  const ids = byId(named);
  return (message) => questions.withOriginals(message).some((one) => ids.has(messageId(one)));
}

/** Those of some questions whose last follow-up is not among the messages that were named. */
export function withUnseenFollowUp(
  questions: Questions,
  statuses: MailStatus[],
  named: Message[],
): MailStatus[] {
  const isNamed = isAmong(questions, named);
  return statuses.filter(({ lastFollowUp }) => lastFollowUp && !isNamed(lastFollowUp));
}

/** Refuses an act on some questions, with what has come after the messages that were named. */
export function refuseUnseen(
  { root }: Workspace,
  questions: Questions,
  unseen: MailStatus[],
  named: Message[],
): void {
  if (unseen.length === 0) return;
  const isNamed = isAmong(questions, named);
  const news = unseen.flatMap(({ message }) => {
    const added = questions.validFollowUpsOf(message);
    return added.slice(added.findLastIndex(isNamed) + 1);
  });
  throw new UnseenFollowUps(news.map((one) => withBody(root, questions.statusOf(one))), unseen);
}

/** Only this machine's state can vouch for what is typed here. A sentence, if the addressee works on another. */
export function unconfirmedElsewhere(
  { root, machine }: Workspace,
  { to, inReplyTo }: Pick<Letter, "to" | "inReplyTo">,
  command: string | undefined = inReplyTo && `coord send --reply-to ${inReplyTo}`,
): string | undefined {
  const other = readMachines(root).find(({ name, checkouts }) =>
    name !== machine && checkouts.has(to)
  )?.name;
  const remedy = command ? `do it there too, with "${command}"` : "send it from there instead";
  return other &&
    `On ${other}, the agent of ${to} gets this as unconfirmed. To confirm it, ${remedy}.`;
}
