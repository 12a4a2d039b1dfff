import { ageSeconds } from "../../core/duration.ts";
import { atLeast, largestFirst } from "../../core/measured.ts";
import { DAY, isoTime } from "../../core/time.ts";
import { shortened } from "../../core/words.ts";
import type { WrittenCounts } from "../../drafts/summary.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Mailbox } from "../../mailbox/inboxes.ts";
import { isForPerson } from "../../mailbox/kinds.ts";
import { inOrderSent, isDebt, isQuestion, type Message } from "../../mailbox/message.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import { isAttended, likelyMailboxes, ordersIn } from "../../mailbox/scan.ts";
import { personsNotices, type Scan, threadsIn } from "../../questions/from_inboxes.ts";
import type { Thread } from "../../questions/thread.ts";
import {
  inOrderOfUrgency,
  isOverdue,
  longestWait,
  pressingDeadline,
  urgencyOf,
} from "../../questions/urgency.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import type { Snooze } from "../../workspace/state/snoozes.ts";
import { mutualWaits, type WaitedOnBy, waitRings } from "./mutual_waits.ts";
import type {
  DeadLetters,
  Digest,
  DraftCounts,
  Item,
  MailboxDigest,
  Sample,
  SnoozedItem,
  UrgentItem,
} from "./types.ts";
import { longestSeconds } from "./wording.ts";

// The digest's lists are bounded, so that 100,000 messages still make a small file. Its counts stay
// exact.
const MOST_SENDERS = 8;
const MOST_IN_SAMPLE = 20;
const LONGEST_TEXT = 200;
const OLD_CLAIM = DAY;

/** The options of {@link buildDigest}. */
export interface DigestOptions {
  /** The ages at which mail is overdue, a dead letter or backlog. */
  policy: Policy;
  /** Mail that is younger than this many milliseconds counts as new. */
  since: number;
  /** The counts of acknowledgement drafts, which come from the state folder. */
  drafts: DraftCounts;
  /** The counts of agents' drafts. */
  written?: WrittenCounts;
  /** The time after which a saved copy is stale, in milliseconds since the epoch. */
  staleAfter?: number;
  /** The requests that a person has snoozed, in place of those in the scan's state folder. */
  snoozes?: Snooze[];
  /** The work that has not landed, which only git can tell. */
  unlanded?: { request: Message; state: string }[];
  /** Whether to list every item, rather than only the first few of each list. */
  all?: boolean;
}

function bounded(text: string | undefined): string | null {
  return text === undefined ? null : shortened(text, LONGEST_TEXT);
}

function itemOf(message: Message): Item {
  return {
    id: messageId(message),
    mailbox: message.mailbox,
    from: bounded(message.header.from?.normalize()),
    subject: bounded(message.header.subject),
    age_seconds: ageSeconds(message.age),
  };
}

/** Some open requests, by the section of the digest that they belong to. */
interface Debts {
  live: Message[];
  backlog: Message[];
  snoozed: Message[];
  approved: Message[];
}

/** The values that all parts of one digest use. */
interface Context extends DigestOptions {
  now: number;
  names: MailboxNames;
  threadOf: (request: Message) => Thread;
}

function sectionOf(thread: Thread, policy: Policy): keyof Debts {
  const { request, state, approval, returnedAt, due } = thread;
  if (state === "snoozed") return state;
  if (approval) return "approved";
  // A request that is back from a snooze is shown however old it is: somebody asked to see it
  // again.
  const staysLive = returnedAt !== undefined || due !== undefined || isForPerson(request);
  return !staysLive && atLeast(request.age, policy.backlogAfter) ? "backlog" : "live";
}

function debtsOf(requests: Message[], { policy, threadOf }: Context): Debts {
  const debts: Debts = { live: [], backlog: [], snoozed: [], approved: [] };
  for (const request of requests.sort(inOrderSent)) {
    debts[sectionOf(threadOf(request), policy)].push(request);
  }
  return debts;
}

function bySender(messages: Message[], { names }: Context): Map<string | undefined, Message[]> {
  return Map.groupBy(messages, ({ header: { from } }) => names.find(from) ?? from?.normalize());
}

function digestOf(
  mailbox: Mailbox,
  debts: Debts,
  waits: Message[][],
  context: Context,
): MailboxDigest {
  const { name, claimed, messages, unreadable, checkout = null, origin = null, machine } = mailbox;
  const { policy, all, threadOf } = context;
  const debt = [...debts.live, ...debts.backlog, ...debts.snoozed, ...debts.approved];
  const measured = ({ length }: Message[]): number | null =>
    unreadable === undefined ? length : null;
  return {
    name,
    pending: measured(messages),
    debt: measured(debt),
    overdue: measured(debt.filter((one) => isOverdue(one, policy))),
    backlog: measured(debts.backlog),
    snoozed: measured(debts.snoozed),
    approved: measured(debts.approved),
    claimed,
    checkout,
    path: checkout === "gone" ? null : origin,
    ...machine && { machine },
    senders: waits.length,
    waiting: waits.slice(0, all ? Infinity : MOST_SENDERS).map(([first, ...others]) => ({
      ...itemOf(first),
      count: 1 + others.length,
      overdue: isOverdue(first, policy),
      returned: threadOf(first).returnedAt !== undefined,
      ...(all && { others: others.map(itemOf) }),
    })),
  };
}

/** Whether a message is a dead letter: it has waited too long in a mailbox that nobody reads. */
export function isDeadLetter(mailbox: Mailbox, { age }: Message, policy: Policy): boolean {
  return !isAttended(mailbox) && atLeast(age, policy.deadLetterAfter);
}

export function deadLettersIn(
  mailboxes: Mailbox[],
  policy: Policy,
  isSnoozed: (message: Message) => boolean = () => false,
): DeadLetters[] {
  const likelyMeant = likelyMailboxes(mailboxes);
  return mailboxes.flatMap((mailbox) => {
    const dead = mailbox.messages.filter((one) =>
      isDeadLetter(mailbox, one, policy) && !isSnoozed(one)
    );
    if (dead.length === 0) return [];
    const likely = likelyMeant(mailbox) ?? null;
    return [{
      mailbox: mailbox.name,
      count: dead.length,
      age_seconds: ageSeconds(longestWait(dead))!,
      likely,
    }];
  }).sort((a, b) => b.age_seconds - a.age_seconds);
}

/** Summarises a scan: who waits on whom, for how long, and what could not be measured. */
export function buildDigest(scan: Scan, options: DigestOptions): Digest {
  const { policy, since, drafts, staleAfter, all } = options;
  const { now } = scan;
  const threads = threadsIn(scan, options.snoozes);
  const { threadOf } = threads;
  const context = { ...options, now, names: threads.names, threadOf };
  const snoozeEnd = (request: Message): number => {
    const { snoozedUntil, returnedAt = now } = threadOf(request);
    return snoozedUntil ?? returnedAt;
  };
  const sample = <T, U>(items: T[], describe: (item: T) => U): Sample<U> => (
    { count: items.length, items: items.slice(0, all ? Infinity : MOST_IN_SAMPLE).map(describe) }
  );
  const snoozeSample = (messages: Message[]): Sample<SnoozedItem> =>
    sample(
      messages.sort((a, b) => snoozeEnd(a) - snoozeEnd(b)),
      (message) => ({ ...itemOf(message), until: isoTime(snoozeEnd(message)) }),
    );
  const urgentItem = (message: Message): UrgentItem => {
    const { due } = threadOf(message);
    return { ...itemOf(message), due: due === undefined ? null : isoTime(due) };
  };
  const urgentSample = (messages: Message[]): Sample<UrgentItem> =>
    sample(messages.sort(inOrderOfUrgency(threads)), urgentItem);

  const debts = scan.mailboxes.map(({ messages }) => debtsOf(messages.filter(isQuestion), context));
  const personsMail = scan.person?.messages ?? [];
  const own = debtsOf(personsMail.filter(isQuestion), context);
  const orders = debtsOf(ordersIn(scan), context);
  const graph: WaitedOnBy = new Map();
  const rank = (mailbox: MailboxDigest): number =>
    mailbox.waiting.length === 0 ? -2 : longestSeconds([mailbox]) ?? -1;
  const deadlines = new Map(scan.mailboxes.map(({ name }, i) => [
    name,
    debts[i].live.reduce(
      (soonest, one) => Math.min(soonest, urgencyOf(threadOf(one), now).deadline),
      Number.MAX_VALUE,
    ),
  ]));
  const mailboxes = scan.mailboxes.map((mailbox, i) => {
    const waits = bySender(debts[i].live, context);
    graph.set(mailbox.name, new Set(waits.keys().filter((from) => from !== undefined)));
    return digestOf(mailbox, debts[i], [...waits.values()], context);
  }).sort((a, b) => deadlines.get(a.name)! - deadlines.get(b.name)! || rank(b) - rank(a));
  const pending = scan.mailboxes.flatMap(({ messages }) => messages);
  const replies = pending.filter((one) => !isDebt(one));
  const answers = replies.filter(threads.isAnswer);
  const followUps = replies.filter(threads.isFollowUp).length;
  const recent = [...pending, ...personsMail, ...scan.broadcasts].filter(({ age }) =>
    age.known && age.value < since
  );
  const deadLetters = deadLettersIn(
    scan.mailboxes,
    policy,
    (one) => isQuestion(one) && threadOf(one).state === "snoozed",
  );
  const claims = scan.mailboxes.flatMap(({ orders }) => orders?.claimed ?? []);
  const sum = (key: "pending" | "debt" | "overdue" | "backlog" | "snoozed" | "approved"): number =>
    mailboxes.reduce((total, mailbox) => total + (mailbox[key] ?? 0), 0);
  return {
    version: 1,
    generated_at: isoTime(now),
    stale_after: staleAfter === undefined ? null : isoTime(staleAfter),
    root: scan.root,
    complete: scan.complete,
    totals: {
      pending: sum("pending"),
      debt: sum("debt"),
      overdue: sum("overdue"),
      dead_letters: deadLetters.reduce((total, { count }) => total + count, 0),
      backlog: sum("backlog"),
      snoozed: sum("snoozed"),
      approved: sum("approved"),
      notices: sum("pending") - sum("debt") - answers.length - followUps,
      follow_ups: followUps,
      orders_to_decide: ordersIn(scan).filter((one) => threadOf(one).waitsOn === "person").length,
      broadcasts: scan.broadcasts.length,
      for_you: own.live.length + own.snoozed.length,
      past_due: [own, orders, ...debts]
        .flatMap(({ live, snoozed, approved }) =>
          [...live, ...snoozed, ...approved].filter((one) => threadOf(one).isLate)
        ).length,
    },
    since_seconds: since / 1000,
    backlog_after_seconds: policy.backlogAfter / 1000,
    mailboxes,
    for_you: urgentSample(own.live),
    due: urgentSample(
      [...debts, orders].flatMap(({ live, approved }) =>
        [...live, ...approved].filter((one) => pressingDeadline(threadOf(one), now) !== undefined)
      ),
    ),
    to_read: sample(
      personsNotices(scan, threads).sort(inOrderSent),
      itemOf,
    ),
    new: sample(recent.sort((a, b) => inOrderSent(b, a)), itemOf),
    answers: sample(answers.sort(inOrderSent), itemOf),
    mutual: sample(mutualWaits(graph), (pair) => pair),
    rings: sample(waitRings(graph), (ring) => ring),
    snoozed: snoozeSample([own, orders, ...debts].flatMap(({ snoozed }) => snoozed)),
    approved: sample(
      [...debts, orders].flatMap(({ approved }) => approved).sort(inOrderOfUrgency(threads)),
      (one) => ({
        ...urgentItem(one),
        approved_seconds: Math.max(
          0,
          Math.floor((now - Date.parse(threadOf(one).approval!.at)) / 1000),
        ),
      }),
    ),
    returned: snoozeSample(
      [...debts, orders].flatMap(({ live }) =>
        live.filter((one) => threadOf(one).returnedAt !== undefined)
      ),
    ),
    backlog: sample(debts.flatMap(({ backlog }) => backlog).sort(inOrderSent), itemOf),
    orders: sample(
      scan.mailboxes.flatMap(({ orders }) => orders?.pending ?? []).sort(inOrderSent),
      (order) => ({ ...itemOf(order), claimed_seconds: null }),
    ),
    old_claims: sample(
      claims.filter(({ heldFor }) => atLeast(heldFor, OLD_CLAIM)).sort((a, b) =>
        largestFirst(a.heldFor, b.heldFor)
      ),
      ({ order, heldFor }) => ({ ...itemOf(order), claimed_seconds: ageSeconds(heldFor) }),
    ),
    dead_letters: deadLetters,
    skipped: scan.skipped,
    drafts,
    written: options.written ?? null,
    ...options.unlanded &&
      {
        unlanded: sample(options.unlanded, ({ request, state }) => ({ ...itemOf(request), state })),
      },
  };
}
