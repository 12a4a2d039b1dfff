import { despite, failure, usageError } from "../../core/errors.ts";
import { shortened } from "../../core/words.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, isBroadcast, isForPerson } from "../../mailbox/kinds.ts";
import {
  type Address,
  isAnswer,
  isAutomatic,
  isDebt,
  isFollowUp,
  isOrder,
  isPending,
  isQuestion,
  type Message,
} from "../../mailbox/message.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import { livingSuccessor } from "../../mailbox/retirement.ts";
import { readNames } from "../../mailbox/root.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { certainStatus, readAround, type Reading } from "../../questions/from_history.ts";
import { questionLog } from "../../questions/recorded.ts";
import { hasEnded, isOwed, type MailStatus, type Questions } from "../../questions/status.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { endedError, takeAfterAsking } from "../handle/lock_threads.ts";
import { type Acting, type Actor, mailboxName } from "../who/actor.ts";
import {
  askPerson,
  type Attended,
  canAsk,
  refuseHeldFollowUp,
  refuseUnseen,
  withFollowUps,
  withUnseenFollowUp,
} from "../who/consent.ts";
import { identifySender, isSender, requireOwner } from "../who/identify.ts";
import { notACopy, resolveMessage } from "../who/resolve.ts";
import { addresseeOf } from "./addressee.ts";
import { answer, archiveReplied, endsIt, type Replied } from "./answer.ts";
import { hold, mustHold, threadNotes } from "./hold.ts";
import {
  type Asking,
  type Body,
  checkAsking,
  type Letter,
  replyKeys,
  textOfBody,
} from "./letter.ts";
import { postNotice } from "./notice.ts";

export interface ReplyRequest extends Asking {
  /** The message to answer. */
  reference: string;
  body: Body;
  /** Default: the original's, after `Re:`. */
  subject?: string;
  replyExpected?: boolean;
  /** Make the sender's mailbox if there is none. */
  create?: boolean;
  /** Leave it for a person to release. */
  draft?: boolean;
  /** The number or the text of the option to answer with. The body is then a remark, and may be empty. */
  choice?: number | string;
  /** An interim reply: the question stays owed. */
  keepOpen?: boolean;
  /** A person writes it at a terminal, whatever mailbox they act as. */
  inPerson?: boolean;
}

/** Whom an answer goes to: the sender, or whoever has succeeded it. */
export function answeredMailbox(
  workspace: Workspace,
  original: Message,
  create?: boolean,
  names: MailboxNames = readNames(workspace.root),
): string {
  const { from } = readable(original).header;
  if (from === undefined) {
    const id = messageId(original);
    throw usageError(
      `${id} names no one sender to answer`,
      `send a new message, then "coord done ${id}"`,
    );
  }
  const sender = mailboxName(names, from);
  return addresseeOf(workspace, livingSuccessor(workspace.root, sender) ?? sender, create, names);
}

/** Whether the actor answers a message or adds to it, and who gets that. */
interface Route extends Pick<Letter, "from" | "to" | "followUp" | "onBehalfOf"> {
  original: Message;
}

/** The question that a mailbox really writes about, when it names a reply in that question's thread. */
function questionBehind(questions: Questions, from: string, named: Message): Message | undefined {
  const isOwn = ({ header }: Message): boolean => questions.names.same(header.from, from);
  const question = isAnswer(named) || isAutomatic(named) ? questions.subjectOf(named) : undefined;
  if (question === undefined || !isQuestion(question)) return undefined;
  // It corrects its own answer, or adds to its own question after an interim reply or an acknowledgement.
  const isMeant = isOwn(named)
    ? questions.validAnswersTo(question).includes(named)
    : isOwn(question) && isOwed(questions.statusOf(question));
  return isMeant ? question : undefined;
}

/** A reply to a follow-up, or to a question that was forwarded, is for the question as it lies now. */
function routeOf(
  workspace: Workspace,
  mail: Reading,
  acting: Acting,
  named: Message,
  { create, replyExpected }: Pick<ReplyRequest, "create" | "replyExpected">,
): Route {
  const { questions } = mail;
  const from = acting.mailbox;
  const latest = questions.refreshed(named);
  const given = !replyExpected && questionBehind(questions, from, latest) || latest;
  const meant = questions.questionMeantBy(given);
  const isHolder = [given, ...questions.withOriginals(meant)].some(({ mailbox }) =>
    mailbox === from
  );
  if (!isHolder && isSender(workspace, from, given, questions.names)) {
    const original = certainStatus(mail, questions.latest(meant)).message;
    const to = isBroadcast(original) ? original.mailbox : addresseeOf(workspace, original.mailbox);
    return { original, from, to, followUp: true };
  }
  if (!isHolder && !isBroadcast(given)) requireOwner(workspace, acting, given);
  if (isForPerson(meant)) requireOwner(workspace, acting, meant);
  const onBehalfOf = isQuestion(meant) && meant.mailbox !== from ? meant.mailbox : undefined;
  return {
    original: meant,
    from,
    to: answeredMailbox(workspace, meant, create, questions.names),
    onBehalfOf,
  };
}

/** An option's number. A number that is in range is never taken for a text. */
function numberOfOption(question: Message, choice: number | string): number {
  const { options = [] } = question.header;
  const plain = (text: string): string => text.trim().toLowerCase().normalize();
  const typed = plain(`${choice}`);
  if (/^\d+$/.test(typed) && options[Number(typed) - 1] !== undefined) return Number(typed);
  const at = options.map(plain).indexOf(typed);
  if (at >= 0) return at + 1;
  const remedy = options.length > 0 ? `choose from 1 to ${options.length}` : "answer in words";
  throw usageError(`${messageId(question)} has no option ${shortened(`${choice}`, 40)}`, remedy);
}

/** Tells a repository what the person has said in its name: their own words, and none of the asker's. */
function tellSpokenFor(
  workspace: Workspace,
  letter: Letter & Route,
  reply: Address,
  typed: string,
): void {
  const { from, original, choice } = letter;
  const id = messageId(original);
  const body = [
    `The person has replied to ${id} in this mailbox's name, as ${messageId(reply)}.`,
    choice !== undefined && `They chose option ${choice}.`,
    typed.trim() !== "" && `They wrote:\n\n${shortened(typed, 4000)}`,
  ].filter(Boolean).join("\n");
  try {
    postNotice(workspace, from, { subject: "Auto: the person has answered for you", body });
  } catch (error) {
    workspace.warn(despite(`the reply was delivered as ${messageId(reply)}`, error));
  }
}

/** A later answer would pass over the asker's correction, if that has become a question of its own. */
function refuseAskedAnew(questions: Questions, question: Message): void {
  const anew = questions.repliesTo(question).findLast((one) =>
    one.header.followUp === "yes" && isOwed(questions.statusOf(one))
  );
  if (anew === undefined) return;
  throw failure(
    `nothing was sent, since ${messageId(question)} has been asked anew`,
    `read "coord thread ${messageId(anew)}", and reply to that id`,
  );
}

/** The letter that a reply is, and the message that it turns out to be about. */
export function replyLetter(
  workspace: Workspace,
  mail: Reading,
  { acting, named }: { acting: Acting; named: Message },
  request: Omit<ReplyRequest, "reference" | "body"> & { body: string },
): Letter & Route {
  const route = routeOf(workspace, mail, acting, named, request);
  const { original, followUp } = route;
  // A follow-up adds no second debt while its question is owed. After that, a deadline asks anew.
  const isAsking = request.replyExpected === true ||
    (followUp === true && request.due !== undefined && isQuestion(original));
  const replyExpected = isAsking &&
    !(followUp && (isBroadcast(original) || isOwed(mail.questions.statusOf(original))));
  const keys = replyKeys(original);
  const { subject = keys.subject, body, due, options, keepOpen } = request;
  if (followUp && (keepOpen || request.choice !== undefined)) {
    throw usageError(
      `${messageId(original)} is ${route.from}'s own message`,
      "only its addressee can answer it",
    );
  }
  const choice = request.choice === undefined
    ? undefined
    : numberOfOption(original, request.choice);
  const inPerson = request.inPerson || route.from === HUMAN;
  const letter = {
    ...keys,
    ...route,
    subject,
    body,
    replyExpected,
    due,
    options,
    choice,
    keepOpen,
    inPerson,
  };
  checkAsking(letter);
  return letter;
}

/** A choice is sent as its option's text. A reply that says nothing is refused. */
function withItsBody<T extends Letter & Route>(letter: T, { subject, due }: ReplyRequest): T {
  const { original, choice, followUp } = letter;
  const body = choice
    ? `${original.header.options![choice - 1]}\n\n${letter.body}`.trimEnd()
    : letter.body;
  if (body.trim() !== "" || subject || due !== undefined) return { ...letter, body };
  const instead = followUp ? "send none" : `close it with "coord done ${messageId(original)}"`;
  throw usageError("the reply is empty", instead, { name: "body" });
}

/** Tells whoever has written about a question how that had ended, or where it had gone. */
function warnIfEnded(
  { warn }: Workspace,
  named: Message,
  status: MailStatus,
  { followUp, onBehalfOf, replyExpected }: Letter,
): void {
  const id = messageId(status.message);
  const remedy = `"coord thread ${id}" shows how it stands`;
  if (hasEnded(status) && !isOrder(status.message)) {
    const when = isPending(named) && !isFollowUp(named)
      ? "meanwhile by another command"
      : "already";
    const what = followUp ? "follow-up" : "reply";
    warn({
      problem: `${id} was handled ${when}, and the ${what} was sent all the same${
        endingClause(status)
      }`,
      remedy: followUp && !replyExpected
        ? `nobody owes it a reply, unless it is sent as a question; ${remedy}`
        : remedy,
    });
  } else if (onBehalfOf) {
    warn({
      problem:
        `the question had been forwarded to ${onBehalfOf} as ${id}, and is now answered there`,
      remedy,
    });
  }
}

/** Answers a message. On the actor's own message it sends a follow-up, to whoever has that now. */
export async function reply(
  workspace: Attended,
  actor: Actor,
  request: ReplyRequest,
): Promise<Replied> {
  const named = notACopy(readable(resolveMessage(workspace, request.reference, actor)));
  const acting = identifySender(workspace, actor, isBroadcast(named) ? undefined : named.mailbox);
  const look = (): Reading =>
    readAround(workspace.root, [named], {
      now: workspace.clock(),
      ...questionLog(workspace),
    });
  const unseenIn = ({ questions }: Reading, letter: Letter & Route): MailStatus[] =>
    endsIt(letter.original, letter)
      ? withUnseenFollowUp(questions, [questions.statusOf(letter.original)], [named])
      : [];

  // A refusal comes before the body is read, so that nobody types in vain.
  if (typeof request.body !== "string") {
    const mail = look();
    const letter = replyLetter(workspace, mail, { acting, named }, { ...request, body: "" });
    if (!canAsk(workspace)) {
      refuseUnseen(workspace, mail.questions, unseenIn(mail, letter), [named]);
    }
  }
  const body = await textOfBody(request.body);
  const letterIn = (mail: Reading): Letter & Route => {
    const letter = replyLetter(workspace, mail, { acting, named }, { ...request, body });
    if (!letter.followUp) refuseAskedAnew(mail.questions, letter.original);
    return withItsBody(letter, request);
  };

  const showIn = (mail: Reading): Promise<string> | undefined => {
    const letter = letterIn(mail);
    const thread = withFollowUps(mail.questions, letter.original).map(mail.questions.statusOf);
    if (endsIt(letter.original, letter)) {
      refuseHeldFollowUp(workspace, mail.questions, letter.original);
    }
    const mustAsk = letter.inPerson || unseenIn(mail, letter).length > 0;
    return mustAsk ? askPerson(workspace, thread, letter) : undefined;
  };

  using mail = await takeAfterAsking(workspace, [named], showIn);
  const { shown } = mail;
  const letter = { ...letterIn(mail), shown };
  const { original } = letter;
  if (shown === undefined) refuseUnseen(workspace, mail.questions, unseenIn(mail, letter), [named]);
  else if (shown !== recordOfShown(workspace.root, withFollowUps(mail.questions, original))) {
    throw failure(
      "nothing was sent, since the question has changed since it was shown",
      "look again",
    );
  }
  const status = mail.questions.statusOf(original);
  if (mustHold(workspace, actor, letter, request.draft)) {
    const held = hold(workspace, actor, {
      ...letter,
      notes: threadNotes(mail.questions, original),
    });
    if (hasEnded(status) && isQuestion(original)) {
      workspace.warn(endedError(status, "a person is told so before the reply is sent"));
    }
    return { original: messageId(original), reply: held, isUnfinished: false, outcome: "sent" };
  }
  if (endsIt(original, letter)) refuseHeldFollowUp(workspace, mail.questions, original);
  const replied = answer(workspace, mail, original, letter);
  const given = mail.questions.refreshed(named);
  // A reply that has been replied to has been read, whatever question it stood for.
  if (given.mailbox === letter.from && !isDebt(given) && !isFollowUp(given) && given !== original) {
    archiveReplied(workspace, mail.questions, given, replied.reply);
  }
  const isNew = replied.outcome === "sent" || replied.outcome === "sent another";
  if (isNew && request.inPerson && letter.from !== HUMAN) {
    tellSpokenFor(workspace, letter, replied.reply, body);
  }
  // A second reply is reported as such, and a retry has sent nothing.
  if (replied.outcome === "followed up" || replied.previous === undefined || status.retracted) {
    warnIfEnded(workspace, named, status, letter);
  }
  return replied;
}
