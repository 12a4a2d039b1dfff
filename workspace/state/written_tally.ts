import type { LogEntry } from "./log.ts";

/** The `reason` in the log entry for a draft that the person edited before releasing it. */
export const EDITED = "edited first";

/** What became of the drafts that agents wrote. */
export interface WrittenTally {
  /** How many were released unchanged. */
  sent: number;
  /** How many were released after the person edited them. */
  edited: number;
  /** How many the person rejected. */
  rejected: number;
  /** How many questions got a verdict instead of an answer. */
  declined: number;
  /** For each kind of verdict, how often an agent gave it, and how often the person followed it. */
  verdicts?: Record<string, { given: number; taken: number }>;
  /**
   * How many drafts and verdicts a second reader has read, how many it objected to, and how many of
   * those were sent or followed unchanged.
   */
  second_reader?: { read: number; objections: number; sent_unchanged: number };
}

/**
 * Counts the outcomes of agents' drafts in some log entries. Undefined if there is nothing to
 * count.
 */
export function tallyWritten(entries: LogEntry[]): WrittenTally | undefined {
  const { sent = [], edited = [], rejected = [], declined = [], drafted = [], taken = [] } = Object
    .groupBy(
      entries.filter(({ action }) => action === "written"),
      ({ event, reason }) => event !== "released" ? event : reason === EDITED ? "edited" : "sent",
    );
  const tally = {
    sent: sent.length,
    edited: edited.length,
    rejected: rejected.length,
    declined: declined.length,
  };
  const proposed = new Set(drafted.map(({ draft }) => draft));
  const verdicts = {
    answer: {
      given: drafted.length,
      taken: [...sent, ...edited].filter(({ draft }) => proposed.has(draft)).length,
    },
    ...Object.fromEntries(
      [...Map.groupBy(declined, ({ verdict = "unknown" }) => verdict)]
        .map(([kind, given]) => [kind, {
          given: given.length,
          taken: taken.filter(({ verdict }) => verdict === kind).length,
        }]),
    ),
  };
  const hasObjection = drafted.some(({ second_reader }) => second_reader === "objects");
  if (!Object.values(tally).some(Boolean) && !hasObjection) return undefined;
  const read = [...drafted, ...declined].filter(({ second_reader = "failed" }) =>
    second_reader !== "failed"
  );
  const disputed = new Set(
    read.filter((one) => one.second_reader === "objects").map(({ draft }) => draft),
  );
  const second_reader = {
    read: read.length,
    objections: disputed.size,
    sent_unchanged: [...sent, ...taken].filter(({ draft }) => disputed.has(draft)).length,
  };
  return {
    ...tally,
    ...drafted.length + declined.length > 0 && { verdicts },
    ...read.length > 0 && { second_reader },
  };
}
