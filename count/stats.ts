import { ageSeconds } from "../core/duration.ts";
import { DAY, isoTime, WEEK } from "../core/time.ts";
import { gapsOf, readHistory } from "../mailbox/history.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import { withPersonsMailbox } from "../mailbox/kinds.ts";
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
import {
  type ProgressOptions,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../workspace/workspace.ts";

const WEEKS_SHOWN = 12;
// The time of the first Monday after the epoch, which was a Thursday.
const FIRST_MONDAY = 4 * DAY;

/**
 * Figures that show whether unanswered mail is a real problem. Broadcasts and orders are not
 * counted.
 */
export interface Stats {
  /** False if a folder or file could not be read. The figures are then too low. */
  complete: boolean;
  /** The number of messages in all inboxes and archives, except acknowledgements. */
  messages: number;
  /** The number of automatic acknowledgements. They do not count as answers. */
  acknowledgements: number;
  /**
   * Messages per week since the first dated one, averaged over at least a week. Null if none is
   * dated.
   */
  per_week: number | null;
  /**
   * The message count for each of up to twelve recent weeks, oldest first. A week starts on Monday
   * at 00:00 UTC.
   */
  weeks: { start: string; messages: number }[];
  /** The number of messages whose age is unknown. They are in no week. */
  undated: number;
  /** How many of `messages` expected a reply. The next five fields add up to this. */
  expected_reply: number;
  /** The questions that were answered. */
  answered: number;
  /** The questions that `coord done` archived without a reply. */
  closed_unanswered: number;
  /** The questions that their senders took back. */
  retracted: number;
  /** The questions that are still owed. */
  open: number;
  /** The questions that were archived with no trace of a reply or of `coord done`. */
  unknown: number;
  /** The median time from a question to its first answer. Null if none was measured. */
  median_wait_seconds: number | null;
  /** The longest such wait; null when none was measured. */
  worst_wait_seconds: number | null;
  /** The age of the oldest question that is still owed. Null if none was measured. */
  longest_open_seconds: number | null;
  /** What became of agents' drafts. Present once the log records the outcome of one. */
  written_drafts?: WrittenTally;
  /** What could not be read. */
  skipped: Skipped[];
}

/** The options of {@link stats}. */
export interface StatsOptions extends ScanOptions {
  /** The state folder. Its log shows which questions were closed or retracted. */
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

/**
 * The seconds from a question to its first answer. An answer that is dated before the question is
 * ignored.
 */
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
    mailboxes: withPersonsMailbox(names.all),
    folders: ["inbox", "archive"],
  });
  const own = state === undefined ? undefined : readLog({ root, state }, /"written"/);
  if (own?.failure) throw own.failure;
  const { log = [], logGaps = [] } = readRecorded({ root, state, machine: options.machine });
  const skipped = [...gapsOf(walked), ...logGaps];
  const threads = new Threads(walked.messages, names, { now, log });
  // A forwarded message counts once, in the mailbox that it was forwarded to.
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

/** `stats` for a workspace. It also warns of whatever could not be read. */
export function workspaceStats(workspace: Workspace, watched?: ProgressOptions): Stats {
  const figures = stats(checked(workspace).root, scanOptionsOf(workspace, watched));
  warnOfGaps(workspace, figures.skipped);
  return figures;
}
