// The digest's notes, which follow its list of mailboxes. Their text is plain, and each renderer
// escapes it.
import { claimAge, exactDuration } from "../../core/duration.ts";
import { shellWord } from "../../core/escape.ts";
import { localTime, SECOND } from "../../core/time.ts";
import { counted, someOf } from "../../core/words.ts";
import { HUMAN_ADDRESS, mailboxTitle } from "../../mailbox/kinds.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import type {
  DeadLetters,
  Digest,
  Item,
  OrderItem,
  Sample,
  SnoozedItem,
  SyncStatus,
} from "./types.ts";
import { ageText, type CommandStyle, peerText, senderText, subjectText } from "./wording.ts";

/**
 * One topic of the digest, such as "Answers". A terminal shows its summary, and the saved pages
 * show its details.
 */
export interface Note {
  label: string;
  summary: string;
  details: string[];
  /** How many more items there are than `details` lists. */
  unlisted: number;
  needsAttention?: boolean;
  /** For each of the first `details`, the command that fixes it. */
  commands?: string[];
}

function route(item: Item): string {
  return `${senderText(item)} → ${mailboxTitle(item.mailbox)}`;
}

/**
 * A note that lists messages. `when` gives the time shown for each, which by default is its age.
 */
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

function approvedNote({ approved }: Digest): Note {
  const waited = (seconds: number): string => `approved ${ageText(seconds)} ago`;
  const first = waited(Math.max(...approved.items.map(({ approved_seconds }) => approved_seconds)));
  const note = mailNote(
    "Approved",
    `not yet done, the first ${first}`,
    approved,
    (one) => waited(one.approved_seconds),
  );
  return { ...note, needsAttention: true };
}

function snoozedNote({ snoozed }: Digest): Note {
  const until = ({ until }: SnoozedItem): string => `until ${localTime(Date.parse(until))}`;
  const summary = `${snoozed.count} put off; the first ${until(snoozed.items[0])}`;
  return { ...mailNote("Snoozed", "", snoozed, until), summary };
}

function ordersNote({ orders, old_claims: claims }: Digest): Note {
  const held = ({ claimed_seconds }: OrderItem): string => `taken ${claimAge(claimed_seconds)}`;
  const pending = mailNote("Orders", "pending", orders);
  const old = mailNote("Orders", "", claims, held);
  const [first] = claims.items;
  const parts = [
    orders.count > 0 && (first ? `${orders.count} pending` : pending.summary),
    first &&
    `${claims.count} taken long ago: ${first.mailbox} has had ${first.id} for ${
      claimAge(first.claimed_seconds)
    }`,
  ];
  const details = [...old.details, ...pending.details];
  const unlisted = old.unlisted + pending.unlisted;
  return { label: "Orders", summary: parts.filter(Boolean).join("; "), details, unlisted };
}

function mutualNote({ mutual, rings }: Digest): Note {
  const details = [
    ...mutual.items.map(([a, b]) => `${a} and ${b} wait on each other`),
    ...rings.items.map((ring) =>
      `a ring, each waiting on the next: ${[...ring, ring[0]].join(" → ")}`
    ),
  ];
  return listNote("Mutual", details, mutual.count + rings.count);
}

/** The command that retires a mailbox which nobody reads, and forwards its mail. */
export function retireCommandFor(
  { mailbox, likely }: Pick<DeadLetters, "mailbox" | "likely">,
  program: string,
): string {
  const name = shellWord(mailbox);
  const to = likely === null ? "MAILBOX" : shellWord(likely);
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
  const commands = dead_letters.map((dead) => retireCommandFor(dead, program));
  return { ...listNote("Dead letters", details), commands };
}

/**
 * The note on missing checkouts. One that may only be unmounted is mentioned only while its mailbox
 * has mail.
 */
function checkoutsNote({ mailboxes }: Digest): Note | false {
  const details = [
    ...mailboxes.filter(({ checkout }) => checkout === "gone")
      .map(({ name }) => `that of ${name} is gone (coord doctor)`),
    ...mailboxes.filter(({ checkout, machine, pending }) =>
      checkout === "unknown" && !machine && pending
    )
      .map(({ name }) => `that of ${name} is not on this machine, or not mounted`),
  ];
  return details.length > 0 && listNote("Checkouts", details);
}

function syncNote({ peers, fault }: SyncStatus, now: number): Note {
  const details = [...fault ? [fault.problem] : [], ...peers.map((peer) => peerText(peer, now))];
  return {
    label: "Sync",
    summary: details.join("; "),
    details,
    unlisted: 0,
    needsAttention: fault !== null,
  };
}

/** The digest's notes, leaving out the topics that have nothing to report. */
export function notes(digest: Digest, style: CommandStyle): Note[] {
  const { totals, answers, returned, mutual, rings, orders, old_claims, skipped, drafts, written } =
    digest;
  const window = exactDuration(digest.since_seconds * SECOND);
  const { collisions = [], unmeasured = [] } = Object.groupBy(
    skipped,
    ({ collision }) => collision ? "collisions" : "unmeasured",
  );
  const described = ({ path, reason }: Skipped): string => `${path}: ${reason}`;
  return [
    digest.sync !== undefined && syncNote(digest.sync, Date.parse(digest.generated_at)),
    collisions.length > 0 && listNote("Collisions", collisions.map(described)),
    digest.new.count > 0 && mailNote("New", `within ${window}`, digest.new),
    returned.count > 0 &&
    { ...mailNote("Returned", "back from a snooze", returned), needsAttention: true },
    digest.to_read.count > 0 &&
    {
      ...mailNote("For you", `to read (coord inbox --repo ${HUMAN_ADDRESS})`, digest.to_read),
      needsAttention: true,
    },
    digest.unlanded !== undefined && digest.unlanded.count > 0 &&
    {
      ...mailNote("Not landed", "called done", digest.unlanded, ({ state }) => state),
      needsAttention: true,
    },
    digest.approved.count > 0 && approvedNote(digest),
    answers.count > 0 && mailNote("Answers", "to read", answers),
    mutual.count + rings.count > 0 && mutualNote(digest),
    digest.dead_letters.length > 0 && deadLettersNote(digest, style),
    checkoutsNote(digest),
    orders.count + old_claims.count > 0 && ordersNote(digest),
    digest.snoozed.count > 0 && snoozedNote(digest),
    totals.backlog > 0 && backlogNote(digest),
    totals.notices + totals.broadcasts > 0 && noticesNote(digest),
    unmeasured.length > 0 && listNote("Skipped", unmeasured.map(described)),
    (drafts.waiting > 0 || Boolean(drafts.deferred)) && draftsNote(digest),
    Boolean(written?.undrafted) &&
    lineNote(
      "Propose",
      `agents could draft ${counted(written!.undrafted, "answer")} (coord propose --all)`,
    ),
  ].filter((note) => note !== false);
}

/** A note as a list of at most `most` entries, followed by one that counts the rest. */
export function noteEntries(note: Note, most: number): { text: string; command?: string }[] {
  const { summary, details, unlisted, commands } = note;
  if (details.length === 0) return [{ text: summary }];
  const more = unlisted + Math.max(0, details.length - most);
  const entries = details.slice(0, most).map((text, i) => ({ text, command: commands?.[i] }));
  return more > 0 ? [...entries, { text: `and ${more} more` }] : entries;
}
