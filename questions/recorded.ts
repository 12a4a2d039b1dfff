// Reading what the state folder says of threads: the log and the snoozes.
import { asCoordError, type CoordError } from "../core/errors.ts";
import { exists } from "../core/files.ts";
import type { Address } from "../mailbox/message.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { hasHash, isPendingAsShown } from "../mailbox/shown.ts";
import { MACHINES } from "../mailbox/sync/sharing.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import { readLog } from "../workspace/state/read_log.ts";
import { readSnoozes, type Snooze } from "../workspace/state/snoozes.ts";

const USUAL_EVENTS =
  "closed|retracted|reopened|snoozed|confirmed|(un)?approved|claimed|returned|done|(un)?accepted";
const EVENTS = new RegExp(`"(${USUAL_EVENTS})"`);
/**
 * The events to read if machines share the root. Most of the extra ones are logged only by a
 * machine that has a name.
 */
const EVENTS_OF_MACHINES = new RegExp(
  `"(${USUAL_EVENTS}|relayed|answered|forwarded|acknowledged)"`,
);

/** What is on record about threads. */
export interface Recorded {
  /**
   * The log's entries. Undefined if it cannot be read; a pending question then stays owed, since it
   * may have been reopened.
   */
  log?: LogEntry[];
  /** What could not be read of other machines' logs. */
  logGaps?: Skipped[];
  snoozes?: Snooze[];
  /** Why the snoozes could not be read. */
  snoozeFailure?: CoordError;
  /** Whether a message's file still has a SHA-256 that the log gives for it. */
  hasHash?(message: Address, hash: string): boolean;
}

/**
 * An entry as it counts now. An approval whose files have changed counts as taken back. Another
 * machine's approval arrives as a `relayed` entry.
 */
function asItCounts(root: string, ownMachine: string | undefined, entry: LogEntry): LogEntry[] {
  const { event, action, machine, shown = "" } = entry;
  if (event === "relayed") {
    const isOthers = ownMachine && machine && machine !== ownMachine &&
      /^(un)?approved$/.test(action ?? "");
    return isOthers ? asItCounts(root, ownMachine, { ...entry, event: action as "approved" }) : [];
  }
  if (event !== "approved") return [entry];
  try {
    return [isPendingAsShown(root, shown) ? entry : { ...entry, event: "unapproved" }];
  } catch {
    return [];
  }
}

function snoozesIn(state: string): Pick<Recorded, "snoozes" | "snoozeFailure"> {
  try {
    return { snoozes: readSnoozes(state) };
  } catch (thrown) {
    return { snoozeFailure: asCoordError(thrown) };
  }
}

/**
 * Empty where the log cannot be read, as in a sandbox, or no state is given. Mail must go on
 * without it.
 */
export function readRecorded(
  { root, state, machine }: { root: string; state?: string; machine?: string },
): Recorded {
  if (state === undefined) return {};
  const events = exists(`${root}/${MACHINES}`) ? EVENTS_OF_MACHINES : EVENTS;
  const { entries, gaps, failure } = readLog({ root, state }, events);
  if (failure) return {};
  const log = entries.filter(({ event }) => events.test(`"${event}"`));
  return {
    log: log.flatMap((entry) => asItCounts(root, machine, entry)),
    logGaps: gaps,
    ...snoozesIn(state),
    hasHash: (message, hash) => hasHash(root, message, hash),
  };
}

/** The log's closings and retractions, in order. */
export function endingsIn({ log = [] }: Recorded): LogEntry[] {
  return log.filter(({ event, message }) =>
    message && (event === "closed" || event === "retracted")
  );
}
