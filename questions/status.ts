import { orNull } from "../core/measured.ts";
import { messageId, outranks } from "../mailbox/id.ts";
import { HUMAN, isForPerson } from "../mailbox/kinds.ts";
import {
  type Address,
  dueTimeOf,
  inOrderSent,
  isAutomatic,
  isFollowUp,
  isOrder,
  isPending,
  isQuestion,
  isRequest,
  type Message,
  relativePath,
  roleOf,
} from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import type { HeldMessage } from "../mailbox/outbox.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import type { Snooze } from "../workspace/state/snoozes.ts";
import { Conversations } from "./conversations.ts";
import { endingIn, laterThan, type Recorded } from "./recorded.ts";

// The one place that says what state a question is in. It reads no file.

export type State =
  | "waiting"
  | "snoozed"
  | "approved"
  /** Of an order. */
  | "claimed"
  | "answered"
  | "forwarded"
  | "closed"
  /** Of an order. */
  | "done"
  | "retracted"
  | "unknown"
  /** Of a draft in an outbox. */
  | "held"
  | "rejected";

/** What became of a message. */
export interface MailStatus {
  message: Message;
  /** Absent for a message that asks for nothing. */
  state?: State;
  /** It was taken back, here or where it was forwarded to. */
  retracted?: boolean;
  /** The latest answer that counts. */
  answer?: Message;
  /** The other answers that count, which that one has replaced. */
  earlier?: Message[];
  /** Of an answer: the later one that counts in its place. */
  replacedBy?: Message;
  /** The last follow-up that an act would archive with it. That act must name it. */
  lastFollowUp?: Message;
  /** True when only its subject says that it is one. */
  guessed?: boolean;
  /** The copy that it was forwarded as. */
  copy?: Message;
  /** The person's yes to it. One with a `machine` was given there, and nothing here vouches for it. */
  approval?: LogEntry;
  /** Of an answer in an inbox: the question that it answers, which its reader may have forgotten. */
  asked?: { id: string; text: string };
  /** When its snooze ends. */
  until?: number;
  /** Its snooze has run out, or a follow-up has cut that short. */
  returned?: boolean;
  /** Its deadline, which a follow-up may have set or moved. */
  due?: number;
  /** It is open, and that time has come. */
  isPastDue?: boolean;
  /** The entry by which the state vouches that the person wrote it. */
  vouched?: LogEntry;
  /** It names the person as its sender, which anybody can. */
  claimsPerson?: boolean;
  /** It counts as archived, and a sync tool has left it in the inbox too. */
  isLeftover?: boolean;
}

/** What a state depends on, besides the mail. */
export interface Circumstances extends Recorded {
  now: number;
  snoozes?: Snooze[];
}

export function isOpen({ state }: MailStatus): boolean {
  return /^(waiting|snoozed|approved|claimed|held)$/.test(state ?? "");
}

/** What became of a draft that was never delivered. */
export function statusOfHeld({ message, ending }: HeldMessage): MailStatus {
  return { message, state: ending ?? "held", retracted: ending === "retracted" };
}

export function hasEnded(status: MailStatus): boolean {
  return status.state !== undefined && !isOpen(status);
}

/** It has ended or gone on, and an interrupted command has left it pending. */
export function isUnfinished(status: MailStatus): boolean {
  return isPending(status.message) &&
    (hasEnded(status) || status.copy !== undefined || status.isLeftover === true);
}

export function isOwed(status: MailStatus): boolean {
  return isOpen(status) && status.state !== "held" && !isOrder(status.message);
}

function sentName({ mailbox, file, sentAs = file }: Address): string {
  return `${mailbox}/${sentAs}`;
}

/** Some mail, with what is on record about it. */
export class Questions extends Conversations {
  readonly now: number;
  readonly #log?: LogEntry[];
  readonly #isLogWhole: boolean;
  readonly #snoozeEnds: Map<string, number>;
  readonly #archived: Map<string, Message[]>;
  #movedDeadlines?: Map<string, number>;
  #logById?: Map<string | undefined, LogEntry[]>;

  constructor(
    messages: Message[],
    names: MailboxNames,
    { now, log, logGaps = [], snoozes = [] }: Circumstances,
  ) {
    super(messages, names);
    this.now = now;
    this.#log = log;
    this.#isLogWhole = logGaps.length === 0;
    this.#snoozeEnds = new Map(snoozes.map(({ path, until }) => [path, Date.parse(until)]));
    this.#archived = Map.groupBy(messages.filter((one) => !isPending(one)), sentName);
  }

  #entriesOn(message: Message): LogEntry[] {
    this.#logById ??= Map.groupBy(
      this.#log?.filter(({ event }) => event !== "acknowledged") ?? [],
      ({ message }) => message,
    );
    return this.#logById.size && this.#logById.get(messageId(message)) || [];
  }

  /** The shell engine can use a name twice, and so an id. This is how many had it before. */
  #earlierOfItsName(message: Message): number {
    const archived = this.#archived.size > 0 && this.#archived.get(sentName(message)) || [];
    return archived.filter((other) => isPending(message) || outranks(message, other)).length;
  }

  /** Whether what is known of its id may be about this very message. */
  #ownsItsId(message: Message): boolean {
    return !isPending(message) || this.#earlierOfItsName(message) === 0;
  }

  #copyOf(message: Message): Message | undefined {
    return this.#ownsItsId(message) ? this.forwardOf(message) : undefined;
  }

  #endingOf(message: Message): "closed" | "retracted" | undefined {
    return this.#ownsItsId(message) ? endingIn(this.#entriesOn(message)) : undefined;
  }

  /** The entry by which a named machine says that an order is done. */
  doneEntryOf(order: Message): LogEntry | undefined {
    return this.#entriesOn(order).findLast(({ event }) => event === "done");
  }

  /** A message that lies in both the inbox and the archive counts as archived, unless it was last reopened. */
  #isLeftover(message: Message): boolean {
    return message.isArchivedToo === true &&
      this.#entriesOn(message).findLast(({ event }) => !/snoozed|approved/.test(event))?.event !==
        "reopened";
  }

  #vouchFor(message: Message): LogEntry | undefined {
    return this.#entriesOn(message).findLast(({ event }) => event === "confirmed");
  }

  /** The last of some answers. But no file that merely claims to be the person's outranks their own word. */
  #lastWordAmong(answers: Message[], isToPerson: boolean): Message | undefined {
    return (isToPerson ? answers.findLast((one) => this.#vouchFor(one)) : undefined) ??
      answers.at(-1);
  }

  #answerOf(message: Message): Pick<MailStatus, "answer" | "earlier" | "guessed"> | undefined {
    const answers = this.#log || !isPending(message) ? this.validAnswersTo(message) : [];
    if (answers.length === 0) return undefined;
    // If a later message has the same name, and so the same id, only the first answer is to this one.
    const isOutranked = outranks(this.find(messageId(message)) ?? message, message);
    const own = isOutranked ? answers.slice(0, 1) : answers;
    const answer = this.#lastWordAmong(own, isForPerson(message))!;
    return {
      answer,
      earlier: own.filter((one) => one !== answer),
      guessed: this.isGuessed(answer),
    };
  }

  /** The later answer that counts in an answer's place. The question may be archived, so it is not looked at. */
  #replacementOf(message: Message): Message | undefined {
    const isStanding = (one: Message): boolean =>
      roleOf(one) === "answer" && !isAutomatic(one) && !this.isRetracted(one);
    const others = this.fellowRepliesOf(message);
    if (others.length < 2 || !isStanding(message)) return undefined;
    const { from } = message.header;
    const own = others.filter((one) => isStanding(one) && this.names.same(one.header.from, from));
    const last = this.#lastWordAmong(own.sort(inOrderSent), this.names.same(from, HUMAN));
    return last && messageId(last) !== messageId(message) && inOrderSent(message, last) < 0
      ? last
      : undefined;
  }

  isRetracted(message: Message): boolean {
    return this.#endingOf(this.latest(message)) === "retracted";
  }

  /** The answers that were neither retracted nor set aside by a reopening, oldest first. */
  validAnswersTo(message: Message): Message[] {
    // Otherwise an agent could end a question to the person by answering in their name.
    const needsVouching = isForPerson(message) && isPending(message);
    const answers = this.answersTo(message).slice(this.#earlierOfItsName(message))
      .filter((one) => !needsVouching || this.#vouchFor(one));
    if (answers.length === 0) return answers;
    const reopening = this.withOriginals(message).flatMap((one) =>
      this.#entriesOn(one).toReversed()
    )
      .find(({ event }) => event === "reopened");
    // Where several messages share an id, a reopening is about the latest of them.
    const isLast = reopening && !outranks(this.find(messageId(message)) ?? message, message);
    return (isLast ? laterThan(reopening, answers) : answers).filter((one) =>
      !this.isRetracted(one)
    );
  }

  /** What the asker has added and not taken back, each where it lies now. */
  validFollowUpsOf(message: Message): Message[] {
    return this.followUpsOf(message).filter((one) =>
      !this.forwardOf(one) && !this.isRetracted(one)
    );
  }

  /** When a pending question's snooze ends, or ended; undefined if it has none. */
  snoozeEnd = (message: Message): number | undefined => {
    const until = this.#snoozeEnds.size > 0 && this.#snoozeEnds.get(relativePath(message));
    if (!until) return undefined;
    if (this.#log === undefined) return until;
    const last = this.#entriesOn(message).at(-1);
    // Any later entry shows that the question has ended since, and its snooze with it.
    if (last && last.event !== "snoozed") return undefined;
    const followUps = this.validFollowUpsOf(message);
    const news = (last ? laterThan(last, followUps) : followUps).find(isPending);
    return news ? Math.min(until, this.now - (orNull(news.age) ?? 0)) : until;
  };

  /** The person's yes to a pending question, unless it has ended or been followed up since. */
  approvalOf = (message: Message): LogEntry | undefined => {
    const entries = this.#entriesOn(message).filter(({ event }) => event !== "snoozed");
    const since = entries.slice(entries.findLastIndex(({ event }) => event !== "approved") + 1);
    const covering = since.filter((entry) =>
      laterThan(entry, this.validFollowUpsOf(message)).length === 0
    );
    return covering.findLast(({ machine }) => !machine) ?? covering.at(-1);
  };

  /** Whether an approval was taken back, or has ended. */
  hasLostApproval(message: Message): boolean {
    return this.#entriesOn(message).some(({ event }) => event.endsWith("approved")) &&
      !this.approvalOf(message);
  }

  /** What the person has added with any approval, also with one that no longer stands. */
  approvalNotesOn(question: Message): Message[] {
    const notes = this.#entriesOn(question).filter(({ event }) => event.endsWith("approved"))
      .map(({ delivered }) => delivered);
    return this.validFollowUpsOf(question).filter((one) => notes.includes(messageId(one)));
  }

  /** The last deadline that its asker has set and not taken back. One that cannot be read is none. */
  dueOf = (message: Message): number | undefined => {
    this.#movedDeadlines ??= new Map(
      this.messages.filter((one) => one.header.due && isFollowUp(one) && !this.isRetracted(one))
        .sort(inOrderSent)
        .flatMap((one) => {
          const time = dueTimeOf(one);
          return time === undefined ? [] : [[messageId(this.subjectOf(one) ?? one), time]];
        }),
    );
    const moved = this.#movedDeadlines.size > 0
      ? this.#movedDeadlines.get(messageId(message))
      : undefined;
    return moved ?? dueTimeOf(message);
  };

  #stateOf(message: Message): Omit<MailStatus, "message"> {
    const copy = this.#copyOf(message);
    if (copy) return { state: "forwarded", copy };
    if (message.folder === "orders") return { state: "waiting" };
    if (message.folder === "orders/claimed") return { state: "claimed" };
    const ending = this.#endingOf(message);
    if (ending === "retracted") return { state: ending };
    const answered = this.#answerOf(message);
    if (isOrder(message)) {
      return {
        state: this.#isLogWhole || this.doneEntryOf(message) ? "done" : "unknown",
        ...answered,
      };
    }
    // A reply is delivered before its question is archived, so the inbox alone proves nothing.
    if (answered) return { state: "answered", ...answered };
    if (!isPending(message)) return { state: ending ?? "unknown" };
    const until = this.snoozeEnd(message);
    const approval = this.approvalOf(message);
    if (until !== undefined && until > this.now) return { state: "snoozed", until, approval };
    return approval
      ? { state: "approved", approval }
      : { state: "waiting", returned: until !== undefined };
  }

  statusOf = (message: Message): MailStatus => {
    if (this.#isLeftover(message)) {
      return {
        ...this.statusOf({ ...message, folder: "archive", isArchivedToo: false }),
        message,
        isLeftover: true,
      };
    }
    const status: MailStatus = {
      message,
      retracted: this.isRetracted(message),
      ...isRequest(message) ? this.#stateOf(message) : { copy: this.#copyOf(message) },
    };
    const due = isQuestion(message) ? this.dueOf(message) : undefined;
    const vouched = this.#vouchFor(message);
    if (due !== undefined) {
      Object.assign(status, { due, isPastDue: isOwed(status) && due <= this.now });
    }
    if (vouched) status.vouched = vouched;
    const added = isRequest(message) && !status.copy ? this.validFollowUpsOf(message) : [];
    if (added.some(isPending) || (added.length > 0 && isOwed(status))) {
      status.lastFollowUp = added.at(-1);
    }
    const replacedBy = this.#replacementOf(message);
    if (replacedBy) status.replacedBy = replacedBy;
    if (this.names.same(message.header.from, HUMAN)) status.claimsPerson = true;
    return status;
  };

  /** The pending question or order that a follow-up lies beside, and stays with. */
  requestBeside(message: Message): Message | undefined {
    const request = this.questionMeantBy(message);
    const isBeside = request !== message && request.mailbox === message.mailbox;
    return isBeside && isFollowUp(message) && isPending(request) ? request : undefined;
  }

  /** The question that an act on a message is meant for: its own latest copy, or the question or order that it follows up. */
  questionMeantBy(message: Message): Message {
    const followedUp = isFollowUp(message) ? this.subjectOf(message) : undefined;
    if (followedUp && isRequest(followedUp)) return followedUp;
    return isQuestion(message) ? this.latest(message) : message;
  }
}
