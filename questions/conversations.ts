import { largestFirst } from "../core/measured.ts";
import { forwardedId } from "../mailbox/forwards.ts";
import { ALL_FOLDERS, gapsOf, readHistory } from "../mailbox/history.ts";
import { byId } from "../mailbox/id.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import { everyMailbox } from "../mailbox/kinds.ts";
import { inOrderSent, isAutomatic, type Message } from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";

const REPLY_PREFIX = /^(\s*re\s*:)+/i;

/** A message in a thread. */
export interface ThreadMessage extends Message {
  /** True when only its `Re:` subject ties it to an earlier message. */
  guessed: boolean;
}

function topicOf({ header: { subject = "" } }: Message): string {
  return subject.replace(REPLY_PREFIX, "").trim().toLowerCase().normalize();
}

/** The shell engine's replies name no message. */
function needsGuess({ header }: Message): boolean {
  return header.inReplyTo === undefined && !header.forwardedId &&
    REPLY_PREFIX.test(header.subject ?? "");
}

/** The id of the message that this one answers, follows up or forwards. */
export function namedId(message: Message): string | undefined {
  return forwardedId(message) ?? message.header.inReplyTo;
}

/** Which message answers, follows up or forwards which. It reads no file. */
export class Conversations {
  readonly byId: Map<string, Message>;
  readonly #names: MailboxNames;
  readonly #parents = new Map<Message, Message>();
  readonly #children = new Map<Message, Message[]>();

  constructor(messages: Message[], names: MailboxNames) {
    this.byId = byId(messages);
    this.#names = names;
    for (const message of messages) {
      const named = namedId(message);
      if (named !== undefined) this.#tie(message, this.byId.get(named));
    }
    this.#guess(messages);
  }

  #tie(child: Message, parent: Message | undefined): void {
    if (parent === undefined || parent === child) return;
    this.#parents.set(child, parent);
    if (!this.#children.get(parent)?.push(child)) this.#children.set(parent, [child]);
  }

  /** Ties a bare `Re:` to the latest earlier message of its subject between the same two mailboxes. */
  #guess(messages: Message[]): void {
    const topics = new Set(messages.filter(needsGuess).map(topicOf));
    if (topics.size === 0) return;
    const candidates = messages.filter((one) =>
      one.age.known && !isAutomatic(one) && topics.has(topicOf(one))
    )
      .sort((a, b) =>
        largestFirst(a.age, b.age) || Number(needsGuess(a)) - Number(needsGuess(b)) ||
        inOrderSent(a, b)
      );
    const latest = new Map<string, Message>();
    for (const message of candidates) {
      const { mailbox, header: { from } } = message;
      const sender = this.#names.find(from) ?? from;
      const [back, forth] = [[mailbox, sender], [sender, mailbox]].map((pair) =>
        `${pair.join("/")}/${topicOf(message)}`
      );
      if (needsGuess(message)) this.#tie(message, latest.get(back) ?? latest.get(forth));
      latest.set(forth, message);
    }
  }

  isGuessed(message: Message): boolean {
    return needsGuess(message) && this.#parents.has(message);
  }

  forwardOf(message: Message): Message | undefined {
    return this.#children.get(message)?.find(forwardedId);
  }

  /** What the addressee has replied, oldest first. An acknowledgement answers nothing. */
  answersTo(message: Message): Message[] {
    return (this.#children.get(message) ?? []).filter((child) =>
      this.#names.same(child.header.from, message.mailbox) && !isAutomatic(child) &&
      !forwardedId(child)
    ).sort(inOrderSent);
  }

  /** Everything that is tied to a message, oldest first, and within a second, a parent first. */
  threadOf(message: Message): ThreadMessage[] {
    // Sets, since forged ids can make a circle.
    const ancestors = new Set([message]);
    for (const one of ancestors) ancestors.add(this.#parents.get(one) ?? one);
    const members = new Set([[...ancestors].at(-1)!]);
    for (const one of members) this.#children.get(one)?.forEach((child) => members.add(child));
    const ordered: Message[] = [];
    const place = (one?: Message): void => {
      if (one === undefined || !members.delete(one)) return;
      // The names that the shell engine gives within one second say nothing of their order.
      const parent = this.#parents.get(one);
      if (parent && largestFirst(parent.age, one.age) === 0) place(parent);
      ordered.push(one);
    };
    [...members].sort(inOrderSent).forEach(place);
    return ordered.map((one) => ({ ...one, guessed: this.isGuessed(one) }));
  }
}

/** Reads the front matter of all mail, handled or not. */
export function readConversations(
  root: string,
  options: ScanOptions,
): { conversations: Conversations; skipped: Skipped[] } {
  const names = readNames(root);
  const history = readHistory(root, {
    ...options,
    mailboxes: everyMailbox(names.all),
    folders: ALL_FOLDERS,
  });
  return { conversations: new Conversations(history.messages, names), skipped: gapsOf(history) };
}
