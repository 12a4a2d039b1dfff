// A collision is two conflicting acts on one message, done by two machines while they were not
// syncing. Neither act is undone, so the person is told.

import { statTarget } from "../core/files.ts";
import { isoTime, WEEK } from "../core/time.ts";
import { arrivalOf, type HeldMessage, readEnded } from "../mailbox/outbox.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import type { PendingMail } from "../mailbox/scan.ts";
import { isSharedRoot } from "../mailbox/sync/sharing.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import { stateWord } from "./wording.ts";

// No command resolves a collision, so the report stops after this time.
const REPORTED_FOR = WEEK;
const COLLIDING = [
  ["answered", "answered"],
  ["answered", "forwarded"],
  ["answered", "retracted"],
  ["forwarded", "forwarded"],
  ["forwarded", "retracted"],
  ["claimed", "claimed"],
  ["claimed", "forwarded"],
  ["claimed", "retracted"],
].map(String);

/**
 * Whether two log entries conflict. coord refuses to act on a message that has ended, so if both
 * are recorded, neither machine knew of the other's act.
 */
function collide(a: LogEntry, b: LogEntry): boolean {
  const isOneForward = a.event === "forwarded" && a.delivered === b.delivered;
  return a.machine !== b.machine && !isOneForward &&
    COLLIDING.includes(`${[a.event, b.event].sort()}`);
}

/**
 * Reports held messages that one machine has released, and another has rejected or retracted. This
 * needs no log.
 */
export function releasedAndEnded({ root, now, mailboxes }: PendingMail): Skipped[] {
  const endedIn = (mailbox: string): HeldMessage[] => {
    try {
      return readEnded(root, mailbox, now).filter((held) =>
        now - (statTarget(held.path)?.ctime?.getTime() ?? 0) < REPORTED_FOR && arrivalOf(root, held)
      );
    } catch {
      // "coord drafts" reports an outbox that cannot be read.
      return [];
    }
  };
  const senders = isSharedRoot(root) ? mailboxes.filter(({ hasOutbox }) => hasOutbox) : [];
  return senders.flatMap(({ name }) => endedIn(name)).map(({ id, ending }) => ({
    path: id,
    reason: `it was released on one machine and ${ending} on another while they were apart`,
    remedy: `it has been delivered; "coord retract ${id}" takes it back`,
    collision: true,
  }));
}

export function collisionsIn(log: LogEntry[], now: number): Skipped[] {
  const since = isoTime(now - REPORTED_FOR);
  const recent = log.filter(({ machine, at, message = "" }) =>
    machine && at > since && /^[0-9a-f]{12}$/.test(message)
  );
  return [...Map.groupBy(recent, ({ message }) => message)].flatMap(([id, entries]) => {
    const fresh = entries.findLastIndex(({ event }) =>
      event === "reopened" || event === "returned"
    ) + 1;
    const acts = [
      ...new Map(entries.slice(fresh).map((entry) => [`${entry.machine} ${entry.event}`, entry]))
        .values(),
    ];
    const colliding = acts.filter((a) => acts.some((b) => collide(a, b)));
    return colliding.length === 0 ? [] : [{
      path: id!,
      reason: `it was ${
        colliding.map(({ event, machine }) => `${stateWord(event)} on ${machine}`).join(" and ")
      } while they were apart`,
      remedy: `both stand; "coord thread ${id}" shows them`,
      collision: true,
    }];
  });
}
