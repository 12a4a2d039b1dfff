// The digest's sentences, which all renderers share. The text is plain, and each renderer escapes
// it.
import { longDuration, shortDuration } from "../../core/duration.ts";
import { shellWord } from "../../core/escape.ts";
import { isWithin } from "../../core/paths.ts";
import { localTime, SECOND } from "../../core/time.ts";
import { counted, shortened } from "../../core/words.ts";
import { isForPerson } from "../../mailbox/kinds.ts";
import { shortDue } from "../../questions/wording.ts";
import type { Prepared } from "../../workspace/state/prepared.ts";
import type { Digest, Item, MailboxDigest, Peer, SyncStatus } from "./types.ts";

/** The most entries of one list in a saved page. */
export const MOST_SAVED = 50;

/** How to spell the commands and paths that coord suggests. */
export interface CommandStyle {
  /** `coord`, followed by any flags that select this root and state. */
  program: string;
  /**
   * The home folder's path, with and without symbolic links resolved. These are shortened to `~`.
   */
  homes?: string[];
}

export function ageText(seconds: number | null): string {
  return seconds === null ? "?" : shortDuration(seconds * SECOND);
}

export function senderText({ from }: Item): string {
  return from ?? "(no sender)";
}

export function subjectText({ subject }: Item): string {
  return subject ?? "(no subject)";
}

/** The mailboxes that have a sender waiting on them. */
export function owingMailboxes({ mailboxes }: Digest): MailboxDigest[] {
  return mailboxes.filter(({ waiting }) => waiting.length > 0);
}

export function longestSeconds(mailboxes: MailboxDigest[]): number | null {
  const ages = mailboxes.flatMap(({ waiting }) =>
    waiting.flatMap((wait) => wait.age_seconds ?? [])
  );
  return ages.length === 0 ? null : ages.reduce((a, b) => Math.max(a, b));
}

/** The replies that a mailbox owes, not counting backlog, snoozed or approved questions. */
export function liveDebt({ debt, backlog, snoozed, approved }: MailboxDigest): number {
  return (debt ?? 0) - (backlog ?? 0) - (snoozed ?? 0) - (approved ?? 0);
}

/** A path quoted as one shell word, with `~` for the home folder. */
export function shortPath(path: string, { homes = [] }: CommandStyle): string {
  const home = homes.find((home) => home !== "/" && path !== home && isWithin(path, home));
  return home ? `~/${shellWord(path.slice(home.length + 1))}` : shellWord(path);
}

export function cdCommand(path: string, style: CommandStyle): string {
  return `cd ${shortPath(path, style)}`;
}

/** A list at the top of the digest: "Needs you" or "Due". */
export interface UrgentList {
  title: string;
  count: number;
  /** Its rows. `when` is the deadline, or else how long the message has waited. */
  rows: { item: Item; when: string; isLate: boolean; text: string }[];
}

/** The lists of questions for the person and of requests that are due, unless they are empty. */
export function urgentLists({ for_you, due, generated_at }: Digest): UrgentList[] {
  const now = Date.parse(generated_at);
  return ([["Needs you", for_you], ["Due", due]] as const).filter(([, { count }]) => count > 0).map(
    ([title, { count, items }]) => ({
      title,
      count,
      rows: items.map((item) => ({
        item,
        when: item.due === null ? ageText(item.age_seconds) : shortDue(Date.parse(item.due), now),
        isLate: item.due !== null && Date.parse(item.due) <= now,
        text: `${
          isForPerson(item)
            ? `${senderText(item)} asks`
            : `${item.mailbox} owes ${senderText(item)}`
        }: ${subjectText(item)}`,
      })),
    }),
  );
}

/**
 * A sentence on the drafts and held messages that the person can review now. Undefined if there are
 * none.
 */
export function readyText({ written }: Digest): string | undefined {
  const { answers = 0, held = 0 } = written ?? {};
  const parts = [
    answers > 0 && `${counted(answers, "answer is", "answers are")} ready`,
    held > 0 && `${counted(held, "message is", "messages are")} held`,
  ].filter(Boolean);
  return parts.length > 0 ? `${parts.join(", and ")} for you to review.` : undefined;
}

/** A cost such as `$0.04, 900 tokens`. A figure that the client did not report is left out. */
export function costText({ usd, tokens }: { usd?: number | null; tokens?: number | null }): string {
  return [
    usd != null && (usd > 0 && usd < 0.005 ? "under $0.01" : `$${usd.toFixed(2)}`),
    tokens != null && counted(tokens, "token"),
  ].filter(Boolean).join(", ");
}

/**
 * Sentences on what the scheduled job drafted, what that cost, and what failed. They may quote a
 * client, and so are untrusted.
 */
export function preparedText(prepared: Prepared): string {
  const { drafted, declined, failed, unfinished, unpriced, failures: [reason, ...others] } =
    prepared;
  const runs = drafted + declined + failed + unfinished;
  const outcomes = Object.entries({
    "drafted": drafted,
    "with a verdict": declined,
    "failed": failed,
    "unfinished": unfinished,
  })
    .filter(([, count]) => count > 0).map(([word, count]) => `${count} ${word}`);
  const cost = costText(prepared);
  const rest = unpriced > 0 ? `, and ${unpriced} of unknown cost` : "";
  return [
    runs > 0 &&
    `The schedule ran the agent for ${counted(runs, "question")} (${
      cost ? cost + rest : "no cost reported"
    }): ${outcomes.join(", ")}.`,
    reason &&
    `Drafting failed: ${shortened(reason, 300)}${
      others.length > 0 ? ` ("coord doctor" has ${others.length} more)` : ""
    }.`,
  ].filter(Boolean).join(" ");
}

/**
 * The mailbox whose agent to open next, once nothing needs the person: the one with the most urgent
 * approval, or else with the oldest answer.
 */
function nextMailbox(digest: Digest): MailboxDigest | undefined {
  if (digest.for_you.count > 0 || readyText(digest)) return undefined;
  const [item] = [...digest.approved.items, ...digest.answers.items];
  return digest.mailboxes.find(({ name }) => name === item?.mailbox);
}

function mailHeadline(digest: Digest): string {
  const { totals, complete, answers } = digest;
  const mailboxes = owingMailboxes(digest);
  if (mailboxes.length === 0) {
    if (!complete) return "Incomplete: some mail could not be read, so debt may be hidden.";
    if (totals.orders_to_decide > 0) {
      return `${counted(totals.orders_to_decide, "order waits", "orders wait")} for your decision.`;
    }
    if (digest.unlanded?.count) {
      return `${
        counted(digest.unlanded.count, "piece of work has", "pieces of work have")
      } not landed.`;
    }
    const next = nextMailbox(digest);
    if (next) {
      return `Nothing needs a decision. Open the agent of ${next.name}, which has ${
        digest.approved.count > 0 ? "approved work" : "answers to read"
      }.`;
    }
    if (digest.approved.count > 0) return "Approved work waits for its agent.";
    if (totals.backlog > 0) return "No recent mail is owed a reply, but there is a backlog.";
    if (digest.for_you.count > 0 && totals.snoozed === 0) return "No repository owes a reply.";
    if (digest.snoozed.count > 0) return "Every reply that is owed is snoozed.";
    if (digest.orders.count > 0 && totals.pending === 0) {
      return "No reply is owed, but orders wait.";
    }
    if (totals.pending === 0) {
      return readyText(digest) || digest.to_read.count > 0
        ? "No other mail is waiting."
        : "Nothing is waiting.";
    }
    return answers.count > 0
      ? "No reply is owed, but agents have answers to read."
      : "Nothing is waiting for a reply.";
  }
  const longest = longestSeconds(mailboxes);
  const replies = counted(
    totals.debt - totals.backlog - totals.snoozed - totals.approved,
    "reply",
    "replies",
  );
  return `${complete ? "" : "Incomplete: at least "}${replies} owed by ` +
    counted(mailboxes.length, "mailbox", "mailboxes") +
    (longest === null ? "." : `; the longest wait is ${longDuration(longest * SECOND)}.`);
}

export function headline(digest: Digest): string {
  const doubt = digest.sync?.unknown ? "Syncthing cannot be asked" : "The sync is down";
  return `${digest.sync?.fault ? `${doubt}, so mail may be missing. Here: ` : ""}${
    mailHeadline(digest)
  }`;
}

export function syncFaultText({ fault, unknown }: SyncStatus): string {
  return `${
    unknown ? "coord cannot ask Syncthing whether mail is carried" : "the sync is down"
  }: ${fault?.problem}`;
}

export function peerText({ name, connected, last_seen, refuses }: Peer, now: number): string {
  if (connected) return `${name} is connected${refuses ? ", but does not take the folder" : ""}`;
  return last_seen === null
    ? `${name} was never seen`
    : `${name} was last seen ${longDuration(Math.max(0, now - Date.parse(last_seen)))} ago`;
}

/**
 * Says when the digest was measured and when it goes stale. A saved page cannot show whether the
 * sweeper is still alive.
 */
export function dateline({ generated_at, stale_after }: Digest): string {
  const stale = stale_after === null ? "" : `; stale after ${localTime(Date.parse(stale_after))}`;
  return `Measured ${localTime(Date.parse(generated_at))}${stale}.`;
}

/** The command that the person should run next, if there is one. */
export function nextCommand(digest: Digest, style: CommandStyle): string | undefined {
  if (
    digest.for_you.count > 0 || readyText(digest) || owingMailboxes(digest).length > 0 ||
    digest.totals.orders_to_decide > 0 || digest.unlanded?.count
  ) {
    return `${style.program} triage`;
  }
  const next = nextMailbox(digest);
  if (next?.path) return cdCommand(next.path, style);
  if (digest.totals.backlog > 0) return `${style.program} triage`;
  const [unread] = digest.to_read.items;
  if (unread) return `${style.program} show ${unread.id}`;
  return digest.drafts.waiting > 0 ? `${style.program} review` : undefined;
}

/** The text shown instead of a `cd` command, for a mailbox whose checkout has no known path. */
export function noCheckoutText({ claimed, checkout, machine }: MailboxDigest): string {
  if (machine) return `on ${machine}`;
  if (checkout === "gone") return "its checkout is gone (coord init --as, or coord mailbox retire)";
  return claimed ? "checkout unknown" : "no repository has claimed it (coord init)";
}
