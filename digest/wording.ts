// The digest's sentences, shared by the renderers. Each renderer escapes them for its medium.
import { claimAge, exactDuration, longDuration, SECOND, shortDuration } from "../core/duration.ts";
import { shellWord } from "../core/escape.ts";
import { isWithin } from "../core/paths.ts";
import { localTime } from "../core/time.ts";
import { counted, someOf } from "../core/words.ts";
import { BROADCAST } from "../mailbox/names.ts";
import type {
  DeadLetters,
  Digest,
  Item,
  MailboxDigest,
  OrderItem,
  Sample,
  SnoozedItem,
} from "./types.ts";

/** The most entries of one list in a saved page. */
export const MOST_SAVED = 50;

/** How suggested commands are spelled for this reader. */
export interface CommandStyle {
  /** `coord`, with any flag that names this root and state. */
  program: string;
  /** The spellings of the home folder, with and without its links. */
  homes?: string[];
}

/** A topic below the list of waits: one line on a screen, a list where there is room. */
export interface Note {
  label: string;
  summary: string;
  details: string[];
  /** How many more there are than `details` lists. */
  unlisted: number;
  needsAttention?: boolean;
  /** The commands that mend the first of `details`, in their order. */
  commands?: string[];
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

export function owing({ mailboxes }: Digest): MailboxDigest[] {
  return mailboxes.filter(({ waiting }) => waiting.length > 0);
}

export function liveDebt({ debt, backlog, snoozed }: MailboxDigest): number {
  return (debt ?? 0) - (backlog ?? 0) - (snoozed ?? 0);
}

/** A path as one word for a shell, with `~` for the home folder. */
export function shortPath(path: string, { homes = [] }: CommandStyle): string {
  const home = homes.find((home) => home !== "/" && path !== home && isWithin(path, home));
  return home ? `~/${shellWord(path.slice(home.length + 1))}` : shellWord(path);
}

export function cdCommand(path: string, style: CommandStyle): string {
  return `cd ${shortPath(path, style)}`;
}

export function headline(digest: Digest): string {
  const { totals, complete, answers } = digest;
  const mailboxes = owing(digest);
  if (mailboxes.length === 0) {
    if (!complete) return "Incomplete: some mail could not be read, so debt may be hidden.";
    if (totals.backlog > 0) return "No recent mail is owed a reply, but there is a backlog.";
    if (totals.snoozed > 0) return "Every reply that is owed is snoozed.";
    if (digest.orders.count > 0 && totals.pending === 0) {
      return "No reply is owed, but orders wait.";
    }
    if (totals.pending === 0) return "Nothing is waiting.";
    return answers.count > 0 ? "No reply is owed, but there are answers to read." : (
      "Nothing is waiting for a reply."
    );
  }
  const longest = mailboxes[0].waiting[0].age_seconds;
  const replies = counted(totals.debt - totals.backlog - totals.snoozed, "reply", "replies");
  return `${complete ? "" : "Incomplete: at least "}${replies} owed by ` +
    counted(mailboxes.length, "mailbox", "mailboxes") +
    (longest === null ? "." : `; the longest wait is ${longDuration(longest * SECOND)}.`);
}

/** A saved digest cannot know that the sweeper lives, only when to stop trusting it. */
export function dateline({ generated_at, stale_after }: Digest): string {
  const stale = stale_after === null ? "" : `; stale after ${localTime(Date.parse(stale_after))}`;
  return `Measured ${localTime(Date.parse(generated_at))}${stale}.`;
}

/** The one command to type next, if anything calls for one. */
export function nextCommand(digest: Digest, style: CommandStyle): string | undefined {
  if (owing(digest).length > 0 || digest.totals.backlog > 0) return `${style.program} triage`;
  const [answer] = digest.answers.items;
  if (answer) return `${style.program} show ${answer.id}`;
  return digest.drafts.waiting > 0 ? `${style.program} review` : undefined;
}

function addressee({ mailbox }: Item): string {
  return mailbox === BROADCAST ? "everyone" : mailbox;
}

function route(item: Item): string {
  return `${senderText(item)} → ${addressee(item)}`;
}

/** `when` replaces an item's age in the list. */
function mailNote<T extends Item>(
  label: string,
  lead: string,
  { count, items }: Sample<T>,
  when: (item: T) => string = ({ age_seconds }) => ageText(age_seconds),
): Note {
  return {
    label,
    summary: `${count} ${lead}: ${someOf(items.map(route), 2, count)}`,
    details: items.map((item) => `${when(item)} ${route(item)}: ${subjectText(item)} (${item.id})`),
    unlisted: count - items.length,
  };
}

function listNote(label: string, details: string[], total: number = details.length): Note {
  const more = total > 1 ? `${total} in all; ` : "";
  const unlisted = total - details.length;
  return { label, summary: more + details[0], details, unlisted, needsAttention: true };
}

function lineNote(label: string, summary: string): Note {
  return { label, summary, details: [], unlisted: 0 };
}

function backlogNote({ mailboxes, totals, backlog, backlog_after_seconds }: Digest): Note {
  const holders = mailboxes.filter(({ backlog }) => backlog).sort((a, b) =>
    b.backlog! - a.backlog!
  );
  const limit = exactDuration(backlog_after_seconds * SECOND);
  const where = someOf(holders.map(({ name }) => name), 3);
  return {
    ...mailNote("Backlog", "", backlog),
    summary: `${totals.backlog} owed for over ${limit}, by ${where}`,
  };
}

function noticesNote({ totals: { notices, broadcasts } }: Digest): Note {
  const parts = [
    notices > 0 && `${notices} pending that ${notices === 1 ? "needs" : "need"} no reply`,
    broadcasts > 0 && counted(broadcasts, "broadcast"),
  ];
  return lineNote("Notices", parts.filter(Boolean).join("; "));
}

function draftsNote({ drafts: { waiting, deferred } }: Digest): Note {
  const later = deferred ? `; ${deferred} more deferred` : "";
  return lineNote("Drafts", `${waiting} waiting for your yes (coord review)${later}`);
}

function snoozedNote({ snoozed }: Digest): Note {
  const until = ({ until }: SnoozedItem): string => `until ${localTime(Date.parse(until))}`;
  const summary = `${snoozed.count} put off; the first ${until(snoozed.items[0])}`;
  return { ...mailNote("Snoozed", "", snoozed, until), summary };
}

function ordersNote({ orders, old_claims: claims }: Digest): Note {
  const held = ({ claimed_seconds }: OrderItem): string => `claimed ${claimAge(claimed_seconds)}`;
  const pending = mailNote("Orders", "pending", orders);
  const old = mailNote("Orders", "", claims, held);
  const [first] = claims.items;
  const parts = [
    orders.count > 0 && (first ? `${orders.count} pending` : pending.summary),
    first &&
    `${counted(claims.count, "old claim")}: ${first.mailbox} has held ${first.id} for ${
      claimAge(first.claimed_seconds)
    }`,
  ];
  const [details, unlisted] = [
    [...old.details, ...pending.details],
    old.unlisted + pending.unlisted,
  ];
  return { label: "Orders", summary: parts.filter(Boolean).join("; "), details, unlisted };
}

function deadlocksNote({ mutual, rings }: Digest): Note {
  const details = [
    ...mutual.items.map(([a, b]) => `${a} and ${b} wait on each other`),
    ...rings.items.map((ring) =>
      `a ring, each waiting on the next: ${[...ring, ring[0]].join(" → ")}`
    ),
  ];
  return listNote("Deadlocks", details, mutual.count + rings.count);
}

/** The command that hands a mailbox's dead letters to somebody. */
export function mendingOf(
  { mailbox, likely }: Pick<DeadLetters, "mailbox" | "likely">,
  program: string,
): string {
  const [name, to] = [shellWord(mailbox), likely === null ? "MAILBOX" : shellWord(likely)];
  return mailbox.startsWith("-")
    ? `${program} mailbox retire --to ${to} -- ${name}`
    : `${program} mailbox retire ${name} --to ${to}`;
}

function deadLettersNote({ dead_letters, mailboxes }: Digest, { program }: CommandStyle): Note {
  const gone = new Set(
    mailboxes.filter(({ checkout }) => checkout === "gone").map(({ name }) => name),
  );
  const details = dead_letters.map(({ mailbox, count, age_seconds, likely }) =>
    `${count} in ${gone.has(mailbox) ? "abandoned" : "unclaimed"} ${mailbox} for ${
      ageText(age_seconds)
    }` +
    (likely === null ? "" : `; meant for ${likely}?`)
  );
  const commands = dead_letters.map((dead) => mendingOf(dead, program));
  return { ...listNote("Dead letters", details), commands };
}

/** One that cannot be looked for is worth a line only while it has mail. */
function checkoutsNote({ mailboxes }: Digest): Note | false {
  const details = [
    ...mailboxes.filter(({ checkout }) => checkout === "gone")
      .map(({ name }) => `that of ${name} is gone (coord doctor)`),
    ...mailboxes.filter(({ checkout, pending }) => checkout === "unknown" && pending)
      .map(({ name }) => `that of ${name} is not on this machine, or not mounted`),
  ];
  return details.length > 0 && listNote("Checkouts", details);
}

/** The topics that have something to say. */
export function notes(digest: Digest, style: CommandStyle): Note[] {
  const { totals, answers, returned, mutual, rings, orders, old_claims, skipped, drafts } = digest;
  const window = exactDuration(digest.since_seconds * SECOND);
  return [
    digest.new.count > 0 && mailNote("New", `within ${window}`, digest.new),
    returned.count > 0 &&
    { ...mailNote("Returned", "back from a snooze", returned), needsAttention: true },
    answers.count > 0 && mailNote("Answers", "to read", answers),
    mutual.count + rings.count > 0 && deadlocksNote(digest),
    digest.dead_letters.length > 0 && deadLettersNote(digest, style),
    checkoutsNote(digest),
    orders.count + old_claims.count > 0 && ordersNote(digest),
    totals.snoozed > 0 && snoozedNote(digest),
    totals.backlog > 0 && backlogNote(digest),
    totals.notices + totals.broadcasts > 0 && noticesNote(digest),
    skipped.length > 0 &&
    listNote("Skipped", skipped.map(({ path, reason }) => `${path}: ${reason}`)),
    (drafts.waiting > 0 || Boolean(drafts.deferred)) && draftsNote(digest),
  ].filter((note) => note !== false);
}

/** A note as a list of at most `most` entries, and a last one for what is left out. */
export function noteEntries(note: Note, most: number): { text: string; command?: string }[] {
  const { summary, details, unlisted, commands } = note;
  if (details.length === 0) return [{ text: summary }];
  const more = unlisted + Math.max(0, details.length - most);
  const entries = details.slice(0, most).map((text, i) => ({ text, command: commands?.[i] }));
  return more > 0 ? [...entries, { text: `and ${more} more` }] : entries;
}

/** What stands in for the `cd` command when there is no path. */
export function noCheckoutText({ claimed, checkout }: MailboxDigest): string {
  if (checkout === "gone") return "its checkout is gone (coord init --as, or coord mailbox retire)";
  return claimed ? "checkout unknown" : "no repository has claimed it (coord init)";
}
