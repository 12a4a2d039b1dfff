// The digest's sentences, shared by the renderers. Each renderer escapes them for its medium.
import { exactDuration, longDuration, SECOND, shortDuration } from "../core/duration.ts";
import { shellWord } from "../core/escape.ts";
import { isWithin } from "../core/paths.ts";
import { localTime } from "../core/time.ts";
import { counted, someOf } from "../core/words.ts";
import { BROADCAST } from "../mailbox/names.ts";
import type { Digest, Item, MailboxDigest, Sample } from "./types.ts";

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

export function liveDebt({ debt, backlog }: MailboxDigest): number {
  return (debt ?? 0) - (backlog ?? 0);
}

export function cdCommand(path: string, { homes = [] }: CommandStyle): string {
  const home = homes.find((home) => home !== "/" && path !== home && isWithin(path, home));
  return `cd ${home ? `~/${shellWord(path.slice(home.length + 1))}` : shellWord(path)}`;
}

export function headline(digest: Digest): string {
  const { totals, complete, answers } = digest;
  const mailboxes = owing(digest);
  if (mailboxes.length === 0) {
    if (!complete) return "Incomplete: some mail could not be read, so debt may be hidden.";
    if (totals.backlog > 0) return "No recent mail is owed a reply, but there is a backlog.";
    if (totals.pending === 0) return "Nothing is waiting.";
    return answers.count > 0 ? "No reply is owed, but there are answers to read." : (
      "Nothing is waiting for a reply."
    );
  }
  const longest = mailboxes[0].waiting[0].age_seconds;
  const replies = counted(totals.debt - totals.backlog, "reply", "replies");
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
  const [first] = owing(digest);
  const item = first?.waiting[0] ?? digest.answers.items[0];
  if (item) return `${style.program} show ${item.id}`;
  return digest.drafts.waiting > 0 ? `${style.program} review` : undefined;
}

function addressee({ mailbox }: Item): string {
  return mailbox === BROADCAST ? "everyone" : mailbox;
}

function mailNote(label: string, lead: string, { count, items }: Sample<Item>): Note {
  const routes = items.map((item) => `${senderText(item)} → ${addressee(item)}`);
  return {
    label,
    summary: `${count} ${lead}: ${someOf(routes, 2, count)}`,
    details: items.map((item, i) =>
      `${ageText(item.age_seconds)} ${routes[i]}: ${subjectText(item)} (${item.id})`
    ),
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

function backlogNote({ mailboxes, totals, backlog_after_seconds }: Digest): Note {
  const holders = mailboxes.filter(({ backlog }) => backlog).sort((a, b) =>
    b.backlog! - a.backlog!
  );
  const limit = exactDuration(backlog_after_seconds * SECOND);
  const where = someOf(holders.map(({ name }) => name), 3);
  return lineNote("Backlog", `${totals.backlog} owed for over ${limit}, by ${where}`);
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

/** The topics that have something to say. */
export function notes(digest: Digest): Note[] {
  const { totals, answers, mutual, dead_letters, skipped, drafts } = digest;
  const window = exactDuration(digest.since_seconds * SECOND);
  const pairs = mutual.items.map(([a, b]) => `${a} and ${b} wait on each other`);
  const dead = dead_letters.map(({ mailbox, count, age_seconds, likely }) =>
    `${count} in unclaimed ${mailbox} for ${ageText(age_seconds)}` +
    (likely === null ? "" : `; meant for ${likely}?`)
  );
  return [
    digest.new.count > 0 && mailNote("New", `within ${window}`, digest.new),
    answers.count > 0 && mailNote("Answers", "to read", answers),
    mutual.count > 0 && listNote("Deadlocks", pairs, mutual.count),
    dead.length > 0 && listNote("Dead letters", dead),
    totals.backlog > 0 && backlogNote(digest),
    totals.notices + totals.broadcasts > 0 && noticesNote(digest),
    skipped.length > 0 &&
    listNote("Skipped", skipped.map(({ path, reason }) => `${path}: ${reason}`)),
    (drafts.waiting > 0 || Boolean(drafts.deferred)) && draftsNote(digest),
  ].filter((note) => note !== false);
}

/** A note as a list of at most `most` entries, and a last one for what is left out. */
export function noteEntries({ summary, details, unlisted }: Note, most: number): string[] {
  if (details.length === 0) return [summary];
  const more = unlisted + Math.max(0, details.length - most);
  return [...details.slice(0, most), ...(more > 0 ? [`and ${more} more`] : [])];
}

/** What stands in for the `cd` command when there is no path. */
export function noCheckoutText({ claimed }: MailboxDigest): string {
  return claimed ? "checkout unknown" : "no repository has claimed it (coord init)";
}
