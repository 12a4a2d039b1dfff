// The links between messages: which one replies to which, and which is a forwarded copy of which.
import { forwardedId } from "../mailbox/forwards.ts";
import { byId, messageId, outranks } from "../mailbox/id.ts";
import { type Address, inOrderSent, isPending, type Message } from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import { guessParents, needsGuess } from "./guess.ts";

/** The id of the message that this one replies to, or is a forwarded copy of. */
export function namedId(message: Message): string | undefined {
  return forwardedId(message) ?? message.header.inReplyTo;
}

/**
 * Some messages, and everything that `next` leads to from them. It is safe against cycles, which
 * forged ids can make.
 */
export function reach(
  start: Message[],
  next: (message: Message) => (Message | undefined)[],
): Message[] {
  const met = new Set(start);
  for (const one of met) for (const further of next(one)) met.add(further ?? one);
  return [...met];
}

type ByParentId = Map<string | undefined, Message[]>;

function groupedBy(
  messages: Message[],
  parentId: (message: Message) => string | undefined,
): ByParentId {
  return Map.groupBy(messages.filter(parentId), parentId);
}

function sentPath({ mailbox, file, sentAs = file }: Address): string {
  return `${mailbox}/${sentAs}`;
}

/** An index of some messages. It reads no file. */
export class Conversations {
  readonly #replies: ByParentId;
  readonly #copies: ByParentId;
  readonly #ids = new Map<Message, string>();
  #members?: Set<Message>;
  #byId?: Map<string, Message>;
  #archived?: Map<string, Message[]>;
  #guesses?: { parents: Map<Message, Message>; replies: ByParentId };

  constructor(readonly messages: Message[], readonly names: MailboxNames) {
    this.#replies = groupedBy(messages, ({ header }) => header.inReplyTo);
    this.#copies = groupedBy(messages, forwardedId);
    // Two machines that are not syncing can each forward a message. The copies are sorted, so that
    // both agree on which is first.
    for (const copies of this.#copies.values()) {
      copies.sort((a, b) => a.mailbox < b.mailbox ? -1 : 1);
    }
  }

  /**
   * An id is a hash, which is slow in a large root. So it is computed once, and only where it is
   * needed.
   */
  idOf = (message: Message): string => this.#ids.getOrInsertComputed(message, messageId);

  #under(groups: ByParentId, parent: Message): Message[] {
    return groups.size > 0 && groups.get(this.idOf(parent)) || [];
  }

  find(id: string | undefined): Message | undefined {
    return id === undefined ? undefined : (this.#byId ??= byId(this.messages, this.idOf)).get(id);
  }

  /** A message from an earlier reading of the disk, as it lies in this one. */
  current(message: Message): Message {
    if ((this.#members ??= new Set(this.messages)).has(message)) return message;
    // Several archived messages can have one id, and differ only in their files.
    const archived = isPending(message) ? [] : this.#archivedAs(message);
    const found = archived.find(({ file }) => file === message.file) ??
      this.find(this.idOf(message));
    return found && (!message.sentAs || found.file === message.file) ? found : message;
  }

  repliesTo(message: Message): Message[] {
    return this.#under(this.#replies, message);
  }

  /** Every reply to the message that this one replies to, itself included. */
  siblingsOf({ header }: Message): Message[] {
    return this.#replies.get(header.inReplyTo) ?? [];
  }

  /** A message's ancestors: its parent, its parent's parent, and so on. */
  *ancestorsOf(message: Message): Generator<Message> {
    const met = new Set([message]);
    for (const one of met) {
      const parent = this.find(one.header.inReplyTo);
      if (parent === undefined || met.has(parent)) return;
      met.add(parent);
      yield parent;
    }
  }

  #guessed(): { parents: Map<Message, Message>; replies: ByParentId } {
    if (this.#guesses) return this.#guesses;
    const parents = guessParents(this.messages, this.names);
    const replies = groupedBy([...parents.keys()], (one) => this.idOf(parents.get(one)!));
    return this.#guesses = { parents, replies };
  }

  /** True when only its `Re:` subject ties a message to an earlier one. */
  isGuessed(message: Message): boolean {
    return needsGuess(message) && this.#guessed().parents.has(message);
  }

  guessedRepliesTo(message: Message): Message[] {
    return this.#under(this.#guessed().replies, message);
  }

  #parentOf(message: Message): Message | undefined {
    return needsGuess(message) ? this.#guessed().parents.get(message) : this.find(namedId(message));
  }

  #childrenOf(message: Message): Message[] {
    return [
      ...this.#under(this.#copies, message),
      ...this.repliesTo(message).filter((one) => !forwardedId(one)),
      ...this.guessedRepliesTo(message),
    ];
  }

  /** The forwarded copy whose header refers to this message's id. */
  forwardOf(message: Message): Message | undefined {
    return this.#under(this.#copies, message)[0];
  }

  /** Like `forwardOf`, but not a copy of an earlier message with the same id. */
  copyOf(message: Message): Message | undefined {
    const copy = this.forwardOf(message);
    return copy && this.ownsItsId(message) ? copy : undefined;
  }

  /** A message where it lies now, after every forward. */
  latest(message: Message): Message {
    return this.copyOf(message)
      ? reach([message], (one) => [this.forwardOf(one)]).at(-1)!
      : message;
  }

  /**
   * Like `latest`, but it returns each copy if two machines forwarded the message while they were
   * not syncing.
   */
  everyLatest(message: Message): Message[] {
    const ends = reach([message], (one) => this.#under(this.#copies, one))
      .filter((one) => !this.forwardOf(one));
    return [...new Set([this.latest(message), ...ends])];
  }

  /** A message, and each original that it is a forwarded copy of. */
  withOriginals(message: Message): Message[] {
    return reach([message], (one) => [this.find(forwardedId(one))]);
  }

  #archivedAs(message: Message): Message[] {
    this.#archived ??= Map.groupBy(this.messages.filter((one) => !isPending(one)), sentPath);
    return this.#archived.size > 0 && this.#archived.get(sentPath(message)) || [];
  }

  /**
   * Counts the archived messages that had this file name, and so this id, first. The older shell
   * scripts that share the mail folder can use a name twice.
   */
  countEarlierNamesakes(message: Message): number {
    return this.#archivedAs(message).filter((other) =>
      isPending(message) || outranks(message, other)
    ).length;
  }

  hasLaterNamesake(message: Message): boolean {
    return outranks(this.find(this.idOf(message)) ?? message, message);
  }

  /**
   * Whether references to this message's id surely mean this message. False if it is pending and an
   * archived message has the same id.
   */
  ownsItsId(message: Message): boolean {
    return !isPending(message) || this.countEarlierNamesakes(message) === 0;
  }

  /**
   * Some messages, and every message that is connected to them by replies or forwards, in either
   * direction.
   */
  linkedTo(messages: Message[]): Message[] {
    return reach(
      messages.map((one) => this.current(one)),
      (one) => [this.#parentOf(one), ...this.#childrenOf(one)],
    );
  }

  /** Some messages, oldest first, but none before the message that it replies to. */
  inOrder(messages: Iterable<Message>): Message[] {
    const left = new Set(messages);
    if (left.size < 2) return [...left];
    const ordered: Message[] = [];
    const place = (one?: Message): void => {
      if (one === undefined || !left.delete(one)) return;
      // A parent is placed first whatever its time. A clock may be behind, and names from the older
      // shell scripts are unordered within one second.
      place(this.#parentOf(one));
      ordered.push(one);
    };
    [...left].sort(inOrderSent).forEach(place);
    return ordered;
  }
}
