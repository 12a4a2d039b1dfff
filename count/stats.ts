import { ageSeconds } from "../core/duration.ts";
import { DAY, isoTime, WEEK } from "../core/time.ts";
import { gapsOf, readHistory } from "../mailbox/history.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import { andPerson } from "../mailbox/kinds.ts";
import { kindOf, type Message } from "../mailbox/message.ts";
import { sentAt } from "../mailbox/names.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import { readRecorded } from "../questions/recorded.ts";
import { isOwedMessage } from "../questions/status.ts";
import { Threads } from "../questions/threads.ts";
import { checked } from "../workspace/state/check_state.ts";
import { readLog } from "../workspace/state/read_log.ts";
import { tallyWritten, type WrittenTally } from "../workspace/state/written_tally.ts";
import { walkOf, warnOfGaps, type Watched, type Workspace } from "../workspace/workspace.ts";

const WEEKS_SHOWN = 12;
// The epoch was a Thursday.
const FIRST_MONDAY = 4 * DAY;

/** Whether unanswered mail is a real problem. Broadcasts and orders are not counted. */
export interface Stats {
  /** False when a folder or file could not be read, and the figures are too low. */
  complete: boolean;
  /** Every message in an inbox or an archive, but for acknowledgements. */
  messages: number;
  /** Automatic replies. They answer nothing. */
  acknowledgements: number;
  /** The average since the first dated message, over a week at least; null when there is none. */
  per_week: number | null;
  /** Up to the last twelve weeks, each from Monday 00:00 UTC, oldest first. */
  weeks: { start: string; messages: number }[];
  /** Messages whose age is unknown, and which are in no week. */
  undated: number;
  /** The debt among `messages`; the next five divide it. */
  expected_reply: number;
  /** A mailbox that held it has replied. */
  answered: number;
  /** Archived by `coord done`, with no reply. */
  closed_unanswered: number;
  /** Taken back by its sender. */
  retracted: number;
  /** Still owed. */
  open: number;
  /** Archived, but no reply or closing can be traced. */
  unknown: number;
  /** From a message to its first answer; null when none was measured. */
  median_wait_seconds: number | null;
  /** The longest such wait; null when none was measured. */
  worst_wait_seconds: number | null;
  /** The age of the oldest open debt; null when none was measured. */
  longest_open_seconds: number | null;
  /** What became of written drafts, once the state's log has an outcome of one. */
  written_drafts?: WrittenTally;
  /** What could not be read. */
  skipped: Skipped[];
}

/** The options of {@link stats}. */
export interface StatsOptions extends ScanOptions {
  /** The state folder, whose log tells closed and retracted from unknown. */
  state?: string;
}

function timeOf({ age, file }: Message): number | undefined {
  const sent = sentAt(file);
  return age.known && sent.known ? sent.value : undefined;
}

function weeksOf(times: number[], now: number): Stats["weeks"] {
  const weekOf = (time: number): number => Math.floor((Math.min(time, now) - FIRST_MONDAY) / WEEK);
  const counts = Map.groupBy(times, weekOf);
  const weeks = [];
  const first = times.length === 0
    ? Infinity
    : Math.max(weekOf(times[0]), weekOf(now) - WEEKS_SHOWN + 1);
  for (let week = first; week <= weekOf(now); week++) {
    const start = isoTime(week * WEEK + FIRST_MONDAY).slice(0, 10);
    weeks.push({ start, messages: counts.get(week)?.length ?? 0 });
  }
  return weeks;
}

function ascending(values: (number | null | undefined)[]): number[] {
  return values.filter((value) => typeof value === "number").sort((a, b) => a - b);
}

function median(sorted: number[]): number | null {
  const middle = (sorted.length - 1) / 2;
  return sorted.length === 0 ? null : (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Seconds to the first answer that has a plausible date. */
function waitOf(question: Message, answers: Message[]): number | undefined {
  const asked = timeOf(question);
  if (asked === undefined) return undefined;
  const answered = ascending(answers.map(timeOf)).find((time) => time >= asked);
  return answered === undefined ? undefined : (answered - asked) / 1000;
}

/** Reads every inbox and archive, and tells what became of the questions. It changes nothing. */
export function stats(root: string, options: StatsOptions): Stats {
  const { now, state } = options;
  const names = readNames(root);
  const walked = readHistory(root, {
    ...options,
    mailboxes: andPerson(names.all),
    folders: ["inbox", "archive"],
  });
  const own = state === undefined ? undefined : readLog({ root, state }, /"written"/);
  if (own?.failure) throw own.failure;
  const { log = [], logGaps = [] } = readRecorded({ root, state, machine: options.machine });
  const skipped = [...gapsOf(walked), ...logGaps];
  const threads = new Threads(walked.messages, names, { now, log });
  // A forwarded message counts once, where it went.
  const history = walked.messages.filter((one) => !one.unreadable).map(threads.statusOf)
    .filter(({ copy }) => !copy);
  const messages = history.map(({ message }) => message).filter((one) =>
    kindOf(one) !== "acknowledgement"
  );
  const asked = history.filter(({ state }) => state !== undefined);
  const { answered = [], closed = [], retracted = [], waiting = [], unknown = [] } = Object.groupBy(
    asked,
    (status) => isOwedMessage(status) ? "waiting" : status.state!,
  );
  const waits = answered.map(({ message, thread }) => waitOf(message, thread?.answers ?? []));
  const openAges = waiting.map(({ message }) => ageSeconds(message.age));
  const times = ascending(messages.map(timeOf));
  const written = own && tallyWritten(own.entries);
  const perWeek = times.length / Math.max(1, (now - times[0]) / WEEK);
  return {
    complete: skipped.length === 0,
    messages: messages.length,
    acknowledgements: history.length - messages.length,
    per_week: times.length === 0 ? null : Math.round(perWeek * 10) / 10,
    weeks: weeksOf(times, now),
    undated: messages.length - times.length,
    expected_reply: asked.length,
    answered: answered.length,
    closed_unanswered: closed.length,
    retracted: retracted.length,
    open: waiting.length,
    unknown: unknown.length,
    median_wait_seconds: median(ascending(waits)),
    worst_wait_seconds: ascending(waits).at(-1) ?? null,
    longest_open_seconds: ascending(openAges).at(-1) ?? null,
    ...written && { written_drafts: written },
    skipped,
  };
}

/** `stats`, of a root and a state that belong together. */
export function workspaceStats(workspace: Workspace, watched?: Watched): Stats {
  const figures = stats(checked(workspace).root, walkOf(workspace, watched));
  warnOfGaps(workspace, figures.skipped);
  return figures;
}
