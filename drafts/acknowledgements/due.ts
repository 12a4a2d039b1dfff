import { isoTime } from "../../core/time.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import type { Mailbox } from "../../mailbox/inboxes.ts";
import { hopOf, isAutomatic, type Message } from "../../mailbox/message.ts";
import { sentAt } from "../../mailbox/names.ts";
import { type Scan, threadsIn } from "../../questions/from_inboxes.ts";
import type { Threads } from "../../questions/threads.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import {
  isAhead,
  mergeSettlings,
  type Settling,
  settlingKey,
} from "../../workspace/state/settlings.ts";
import { type Selected, selectorFor } from "./facts.ts";
import type { Queue } from "./queue.ts";
import { type Action, ACTIONS, REASONS } from "./select.ts";
import { draftId, renderDraft, SUBJECTS } from "./words.ts";

/**
 * An acknowledgement that is due: `mailbox` would send it to `sender`, about the message
 * `original`.
 */
export interface Due {
  mailbox: string;
  sender: string;
  action: Action;
  original: Message;
}

/** An acknowledgement with its final text. */
export interface AcknowledgementDraft {
  /** Derived from the message's id and the action. */
  id: string;
  /** The mailbox that owes. */
  from: string;
  /** The mailbox that waits. */
  to: string;
  /** Which of the four acknowledgements it is. */
  action: Action;
  /** The id of the message that it is about. */
  message: string;
  /** That message's age in milliseconds. */
  age: number;
  /** The exact text to be sent. */
  text: string;
}

/**
 * Works out which acknowledgements are due, from the mail, earlier decisions and the settings. It
 * reads no file.
 */
export class Acknowledgements {
  readonly scan: Scan;
  readonly select: (message: Message) => Selected;
  readonly #policy: Policy;
  readonly #threads: Threads;
  readonly #mailboxes: Map<string, Mailbox>;
  readonly #settled: Map<string, { at: number; ids: Set<string> }>;
  #byId?: Map<string, Message>;

  constructor(
    scan: Scan,
    { settlings, snoozes, drafted }: Omit<Queue, "staged" | "intents">,
    policy: Policy,
  ) {
    this.scan = scan;
    this.#threads = threadsIn(scan, snoozes);
    this.select = selectorFor(scan, policy, this.#threads, new Set(drafted));
    this.#policy = policy;
    this.#mailboxes = new Map(scan.mailboxes.map((mailbox) => [mailbox.name, mailbox]));
    this.#settled = new Map(
      withArrived(settlings, scan).map((settling) => [
        settlingKey(settling),
        {
          at: isAhead(settling, scan.now) ? -Infinity : Date.parse(settling.at),
          ids: new Set(settling.ids),
        },
      ]),
    );
  }

  mailbox(name: string | undefined): Mailbox | undefined {
    return name === undefined ? undefined : this.#mailboxes.get(name);
  }

  /**
   * Every pending message by id. Hashing them all is slow, so it is done once, and only if asked.
   */
  byId(): Map<string, Message> {
    return this.#byId ??= byId(this.scan.mailboxes.flatMap(({ messages }) => messages));
  }

  /** Why an earlier release or rejection rules this acknowledgement out; undefined if none does. */
  #settledReason(due: Due): string | undefined {
    if (this.#settled.size === 0) return undefined;
    const { action, original } = due;
    const settled = this.#settled.get(settlingKey(due));
    if (settled === undefined) return undefined;
    if (settled.ids.has(messageId(original))) {
      return `a release or rejection has settled "${action}" for this message`;
    }
    const until = settled.at + this.#policy.suppressFor;
    return this.scan.now < until
      ? `"${action}" to this sender is suppressed until ${isoTime(until)} (suppress_for)`
      : undefined;
  }

  /** A mailbox's acknowledgements by sender, each about that sender's oldest eligible message. */
  from(mailbox: string): Map<string, Due> {
    const acknowledgements = new Map<string, Due>();
    // Messages are in the order of their names, which is the order of their ages.
    for (const original of this.mailbox(mailbox)?.messages ?? []) {
      const { action, sender } = this.select(original);
      if (action === undefined || sender === undefined || acknowledgements.has(sender)) continue;
      const due = { mailbox, sender, action, original };
      if (this.#settledReason(due) === undefined) acknowledgements.set(sender, due);
    }
    return acknowledgements;
  }

  /** The draft about this message, or why there is none. */
  about(original: Message): AcknowledgementDraft | string {
    const selected = this.select(original);
    if (selected.action === undefined) return REASONS[selected.reason];
    const { mailbox } = original;
    const due = { mailbox, sender: selected.sender!, action: selected.action, original };
    const settled = this.#settledReason(due);
    if (settled !== undefined) return settled;
    const first = this.from(mailbox).get(due.sender)?.original;
    if (first === undefined) return REASONS.archive;
    return first.file === original.file
      ? this.render(due)
      : `the one draft to this sender is about an older message, ${messageId(first)}`;
  }

  render({ mailbox, sender, action, original }: Due): AcknowledgementDraft {
    const sent = sentAt(original.file);
    const hop = hopOf(original);
    const { age } = original;
    if (!sent.known || !hop.known || !age.known) throw new Error("selected an unmeasured message");
    const id = messageId(original);
    const text = renderDraft(action, {
      mailbox,
      sender,
      messageId: id,
      sentAt: sent.value,
      hop: hop.value,
      overdueAfter: this.#policy.overdueAfter,
      snoozedUntil: this.#threads.threadOf(original).snoozedUntil,
    });
    const names = { from: mailbox, to: sender };
    return { id: draftId(id, action), ...names, action, message: id, age: age.value, text };
  }

  /**
   * The records to store when a draft is released or rejected. They keep it from being offered
   * again.
   */
  settlingsOf(draft: Pick<AcknowledgementDraft, "from" | "to" | "action" | "message">): Settling[] {
    const { from: mailbox, to: sender, action, message } = draft;
    const eligible = (actions: Action[]): string[] =>
      (this.mailbox(mailbox)?.messages ?? []).filter((candidate) => {
        const selected = this.select(candidate);
        return selected.sender === sender && actions.some((one) => one === selected.action);
      }).map(messageId);
    const settling = (action: Action, ids: string[]): Settling => (
      { mailbox, sender, action, at: new Date(this.scan.now).toISOString(), ids: [message, ...ids] }
    );
    const own = settling(action, eligible([action]));
    // A "queued" acknowledgement after one of these would tell the sender less than it already
    // knows.
    const saysMore = action === "overdue" || action === "snoozed";
    return saysMore ? [own, settling("queued", eligible(["queued", action]))] : [own];
  }
}

// An acknowledgement that another machine has released counts like one that this machine has
// released.

function recorded({ log = [] }: Scan): Settling[] {
  return log.filter(({ event }) => event === "acknowledged")
    .flatMap(({ at, from: mailbox, to: sender, action, message }) =>
      mailbox && sender && action && message
        ? [{ mailbox, sender, action, at, ids: [message] }]
        : []
    );
}

/**
 * The acknowledgements that lie in the inboxes. A sync tool can bring such a file before the log
 * that records it.
 */
function delivered({ mailboxes, now }: Scan): Settling[] {
  return mailboxes.flatMap(({ name: sender, messages }) =>
    messages.filter(isAutomatic).flatMap(
      ({ age, header: { from: mailbox, subject, inReplyTo } }) => {
        const action = ACTIONS.find((action) => SUBJECTS[action] === subject);
        if (!mailbox || !action || !inReplyTo || !age.known) return [];
        return [{ mailbox, sender, action, at: isoTime(now - age.value), ids: [inReplyTo] }];
      },
    )
  );
}

function withArrived(decisions: Settling[], scan: Scan): Settling[] {
  const arrived = scan.isShared ? [...recorded(scan), ...delivered(scan)] : [];
  if (arrived.length === 0) return decisions;
  return mergeSettlings(
    [...decisions, ...arrived].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
  );
}
