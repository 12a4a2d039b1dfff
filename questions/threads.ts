import { forwardedId } from "../mailbox/forwards.ts";
import { messageId } from "../mailbox/id.ts";
import { HUMAN } from "../mailbox/kinds.ts";
import {
  archiveOf,
  isPending,
  isQuestion,
  isRequest,
  kindOf,
  type Message,
  roleOf,
  saysFollowUp,
} from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import { answersTo, holdersReplies, replacementOf } from "./answers.ts";
import { Conversations } from "./conversations.ts";
import { descendantsOf } from "./descendants.ts";
import { type Circumstances, Events } from "./events.ts";
import type { MailStatus } from "./status.ts";
import { isOpen, type Thread, threadOf, untouchedThread } from "./thread.ts";

/**
 * The threads in one reading of the mail. Every view and use case asks this class. Its methods also
 * take a message from an earlier reading, and answer for that message as it lies in this one.
 */
export class Threads {
  readonly now: number;
  readonly #mail: Conversations;
  readonly #log: Events;
  readonly #records = new Map<Message, Thread>();

  constructor(
    readonly messages: Message[],
    readonly names: MailboxNames,
    circumstances: Circumstances,
  ) {
    this.now = circumstances.now;
    this.#mail = new Conversations(messages, names);
    this.#log = new Events(this.#mail, circumstances);
  }

  find(id: string | undefined): Message | undefined {
    return this.#mail.find(id);
  }

  /** A message where it lies now, after every forward. */
  latest(message: Message): Message {
    return this.#mail.latest(this.#mail.current(message));
  }

  /**
   * Like `latest`, but it returns each copy if two machines forwarded the message while they were
   * not syncing.
   */
  everyLatest(message: Message): Message[] {
    return this.#mail.everyLatest(this.#mail.current(message));
  }

  /** A message, and each original that it is a forwarded copy of. */
  withOriginals(message: Message): Message[] {
    return this.#mail.withOriginals(this.#mail.current(message));
  }

  /** The forwarded copy whose header refers to a message's id. */
  forwardOf(message: Message): Message | undefined {
    return this.#mail.forwardOf(message);
  }

  repliesTo(message: Message): Message[] {
    return this.#mail.repliesTo(message);
  }

  /**
   * Some messages, and every message that replies and forwards link them with. That can be several
   * threads.
   */
  linkedTo(messages: Message[]): Message[] {
    return this.#mail.linkedTo(messages);
  }

  /** `linkedTo` for one message, in the order sent. */
  conversationOf(message: Message): Message[] {
    return this.#mail.inOrder(this.#mail.linkedTo([message]));
  }

  isRetracted(message: Message): boolean {
    return this.#log.isRetracted(this.#mail.current(message));
  }

  /** The thread of a request, or of an original that it was forwarded from. */
  threadOf = (given: Message): Thread => {
    const [mail, log] = [this.#mail, this.#log];
    const request = this.latest(given);
    // A question to which nothing has happened is not cached, since a large root can have 100,000
    // of them.
    const isUntouched = request.folder === "inbox" && !request.header.due &&
      !forwardedId(request) &&
      !request.isArchivedToo && mail.repliesTo(request).length === 0 && !log.concern(request);
    if (isUntouched) return untouchedThread(request);
    return this.#records.getOrInsertComputed(
      request,
      () => log.isLeftover(request) ? this.asIfArchived(request) : threadOf(request, mail, log),
    );
  };

  /** The record that a request would have if it lay in the archive. */
  asIfArchived(request: Message): Thread {
    const archived: Message = { ...request, folder: archiveOf(request) };
    return { ...threadOf(archived, this.#mail, this.#log), request };
  }

  /**
   * The threads that a message is part of, the nearest first. A question that the holder asks
   * within a thread is part of two: that one, and its own.
   */
  threadsAround(given: Message): Thread[] {
    const message = this.#mail.current(given);
    const around = isRequest(message) ? [this.threadOf(message)] : [];
    for (const request of this.#mail.ancestorsOf(message).filter(isRequest)) {
      const thread = this.threadOf(request);
      if (!thread.messages.includes(message)) break;
      around.push(thread);
    }
    return around;
  }

  /**
   * The thread that an act on a message is meant for: the message is its request, or one of its
   * follow-ups.
   */
  meantBy(message: Message): Thread | undefined {
    if (isRequest(message)) return this.threadOf(message);
    if (message.header.inReplyTo === undefined) return undefined;
    const latest = this.latest(message);
    const followedUp = this.threadsAround(message).filter((thread) =>
      thread.followUps.includes(latest) ||
      (this.#log.isRetracted(latest) && this.everyFollowUpOf(thread.request).includes(latest))
    );
    return followedUp.findLast(isOpen) ?? followedUp.at(-1);
  }

  /**
   * Whether a message is a follow-up in an open thread. It then stays with that thread's request.
   */
  isFollowUp = (message: Message): boolean => {
    const thread = !isRequest(message) && this.meantBy(message);
    return thread ? isOpen(thread) : false;
  };

  /** Whether a message is a reply for an asker to act on. */
  isAnswer = (message: Message): boolean =>
    kindOf(message) === "answer" && !saysFollowUp(message) && !this.isFollowUp(message);

  /**
   * All follow-ups to this particular copy of a request, including retracted and forwarded ones. It
   * is for moving their files.
   */
  everyFollowUpOf(given: Message): Message[] {
    const request = this.#mail.current(given);
    if (!isRequest(request)) return [];
    return descendantsOf(request, this.threadOf(request).answers, this.#mail).followUps
      .filter((one) => !isRequest(one));
  }

  /**
   * The holder's replies that count as answers, even where the thread's record cannot be sure of
   * them yet.
   */
  answersTo(request: Message): Message[] {
    return answersTo(this.#mail.current(request), this.#mail, this.#log);
  }

  /** The replies that a reopening of a request would set aside. */
  repliesToSetAside(request: Message): Message[] {
    return holdersReplies({ ...request, folder: archiveOf(request) }, this.#mail);
  }

  /** The notes that the person has sent with any approval of a request, in force or not. */
  approvalNotesOf({ request, followUps }: Thread): Message[] {
    const ids = this.#log.approvalNoteIds(request);
    return followUps.filter((one) => ids.includes(messageId(one)));
  }

  /** The entry that says that an order is done. */
  doneEntryOf(order: Message): LogEntry | undefined {
    return this.#log.doneEntryOf(order);
  }

  /**
   * Like `roleOf`, which knows only the header. What an asker writes after the thread's end is a
   * notice.
   */
  #roleOf(message: Message, meant: Thread | undefined): string {
    const declared = roleOf(message);
    if (isRequest(message)) {
      const isOver = meant && (!isOpen(meant) || meant.request !== message);
      return isOver && isQuestion(message) ? "question" : declared;
    }
    if (meant) return isOpen(meant) || !isPending(message) ? "follow-up" : "notice";
    return declared === "follow-up" ? "notice" : declared;
  }

  statusOf = (given: Message): MailStatus => {
    const [mail, log] = [this.#mail, this.#log];
    const message = mail.current(given);
    const copy = mail.copyOf(message);
    const meant = this.meantBy(message);
    const thread = isRequest(message) && !copy ? meant : undefined;
    const around = meant ? [meant] : this.threadsAround(message);
    return {
      message,
      role: this.#roleOf(message, meant),
      state: isRequest(message) && copy ? "forwarded" : thread?.state,
      thread,
      waitsOn: (around.findLast(isOpen) ?? around.at(0))?.waitsOn,
      answered: around.find(({ answers }) => answers.includes(message)),
      retracted: log.isRetracted(message),
      copy,
      replacedBy: meant ? undefined : replacementOf(message, mail, log),
      guessed: mail.isGuessed(message),
      confirmation: log.confirmationOf(message),
      claimsPerson: this.names.same(message.header.from, HUMAN),
      isLeftover: log.isLeftover(message),
    };
  };
}
