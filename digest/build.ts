import { ageSeconds } from "../core/duration.ts";
import { atLeast, largestFirst } from "../core/measured.ts";
import { isoTime } from "../core/time.ts";
import { nearest, shortened } from "../core/words.ts";
import { messageId } from "../mailbox/id.ts";
import { isDebt, kindOf, type Message } from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import { type Mailbox, namesOf, type Scan } from "../mailbox/scan.ts";
import type { Policy } from "../settings/policy.ts";
import type { DeadLetters, Digest, DraftCounts, Item, MailboxDigest, Sample } from "./types.ts";

// Lists are bounded so that 100,000 messages still make a small file; the counts stay exact.
const MOST_SENDERS = 8;
const MOST_IN_SAMPLE = 20;
const LONGEST_TEXT = 200;

/** The options of {@link buildDigest}. */
export interface DigestOptions {
  /** The ages at which mail is overdue, a dead letter or backlog. */
  policy: Policy;
  /** Mail younger than this many milliseconds is new. */
  since: number;
  /** The figures about drafts, which the mail alone cannot tell. */
  drafts: DraftCounts;
  /** When a saved copy should have been replaced, in milliseconds since the epoch. */
  staleAfter?: number;
}

function excerptOf(text: string | undefined): string | null {
  return text === undefined ? null : shortened(text, LONGEST_TEXT);
}

function itemOf(message: Message): Item {
  return {
    id: messageId(message),
    mailbox: message.mailbox,
    from: excerptOf(message.header.from?.normalize()),
    subject: excerptOf(message.header.subject),
    age_seconds: ageSeconds(message.age),
  };
}

function oldestFirst(a: Message, b: Message): number {
  return largestFirst(a.age, b.age);
}

function sampleOf<T>(items: T[]): Sample<T> {
  return { count: items.length, items: items.slice(0, MOST_IN_SAMPLE) };
}

function messageSample(messages: Message[]): Sample<Item> {
  const { count, items } = sampleOf(messages);
  return { count, items: items.map(itemOf) };
}

/** Debt that is not backlog, by sender; the longest wait first. */
function waitsIn(
  { messages }: Mailbox,
  names: MailboxNames,
  policy: Policy,
): Map<string | undefined, Message[]> {
  const live = messages.filter((one) => isDebt(one) && !atLeast(one.age, policy.backlogAfter));
  return Map.groupBy(
    live.sort(oldestFirst),
    ({ header: { from } }) => names.find(from) ?? from?.normalize(),
  );
}

function digestOf(
  mailbox: Mailbox,
  waits: Message[][],
  policy: Policy,
): MailboxDigest {
  const { name, claimed, messages, unreadable } = mailbox;
  const debt = messages.filter(isDebt);
  const measured = (amount: number): number | null => unreadable === undefined ? amount : null;
  return {
    name,
    pending: measured(messages.length),
    debt: measured(debt.length),
    overdue: measured(debt.filter(({ age }) => atLeast(age, policy.overdueAfter)).length),
    backlog: measured(debt.filter(({ age }) => atLeast(age, policy.backlogAfter)).length),
    claimed,
    path: mailbox.origin ?? null,
    senders: waits.length,
    waiting: waits.slice(0, MOST_SENDERS).map((owed) => ({
      ...itemOf(owed[0]),
      count: owed.length,
      overdue: atLeast(owed[0].age, policy.overdueAfter),
    })),
  };
}

export function deadLettersIn(mailboxes: Mailbox[], policy: Policy): DeadLetters[] {
  const claimed = mailboxes.filter(({ claimed }) => claimed).map(({ name }) => name);
  return mailboxes.filter(({ claimed }) => !claimed).flatMap(({ name, messages }) => {
    const dead = messages.filter(({ age }) => atLeast(age, policy.deadLetterAfter));
    if (dead.length === 0) return [];
    const likely = nearest(name, claimed) ?? null;
    return [{ mailbox: name, count: dead.length, age_seconds: ageSeconds(dead[0].age)!, likely }];
  }).sort((a, b) => b.age_seconds - a.age_seconds);
}

function mutualWaits(waitedOnBy: Map<string, Set<string | undefined>>): [string, string][] {
  const pairs: [string, string][] = [];
  for (const [name, senders] of waitedOnBy) {
    for (const other of senders) {
      if (other !== undefined && name < other && waitedOnBy.get(other)?.has(name)) {
        pairs.push([name, other]);
      }
    }
  }
  return pairs;
}

/** Sums up a scan: who waits on whom, for how long, and what could not be measured. */
export function buildDigest(scan: Scan, options: DigestOptions): Digest {
  const { policy, since, drafts, staleAfter } = options;
  const names = namesOf(scan);
  const waitedOnBy = new Map<string, Set<string | undefined>>();
  const rank = ({ waiting }: MailboxDigest): number =>
    waiting.length === 0 ? -2 : waiting[0].age_seconds ?? -1;
  const mailboxes = scan.mailboxes.map((mailbox) => {
    const waits = waitsIn(mailbox, names, policy);
    waitedOnBy.set(mailbox.name, new Set(waits.keys()));
    return digestOf(mailbox, [...waits.values()], policy);
  }).sort((a, b) => rank(b) - rank(a));
  const pending = scan.mailboxes.flatMap(({ messages }) => messages);
  const { answer = [], notice = [], acknowledgement = [] } = Object.groupBy(pending, kindOf);
  const recent = [...pending, ...scan.broadcasts].filter(({ age }) =>
    age.known && age.value < since
  );
  const deadLetters = deadLettersIn(scan.mailboxes, policy);
  const sum = (key: "pending" | "debt" | "overdue" | "backlog"): number =>
    mailboxes.reduce((total, mailbox) => total + (mailbox[key] ?? 0), 0);
  return {
    version: 1,
    generated_at: isoTime(scan.now),
    stale_after: staleAfter === undefined ? null : isoTime(staleAfter),
    root: scan.root,
    complete: scan.complete,
    totals: {
      pending: sum("pending"),
      debt: sum("debt"),
      overdue: sum("overdue"),
      dead_letters: deadLetters.reduce((total, { count }) => total + count, 0),
      backlog: sum("backlog"),
      notices: notice.length + acknowledgement.length,
      broadcasts: scan.broadcasts.length,
    },
    since_seconds: since / 1000,
    backlog_after_seconds: policy.backlogAfter / 1000,
    mailboxes,
    new: messageSample(recent.sort((a, b) => oldestFirst(b, a))),
    answers: messageSample(answer.sort(oldestFirst)),
    mutual: sampleOf(mutualWaits(waitedOnBy)),
    dead_letters: deadLetters,
    skipped: scan.skipped,
    drafts,
  };
}
