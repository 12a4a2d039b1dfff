// What two machines did to one message while they were apart. Both acts stand, so a person should know.

import { statTarget } from "../core/files.ts";
import { isoTime, WEEK } from "../core/time.ts";
import { arrivalOf, type HeldMessage, readEnded } from "../mailbox/outbox.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import type { PendingMail } from "../mailbox/scan.ts";
import { isSharedRoot } from "../mailbox/sync/sharing.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import { stateWord } from "./wording.ts";

// Nothing mends a collision, so it is reported for only so long.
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

/** An act that finds a message ended is not recorded, so two that are must have been blind to each other. */
function collide(a: LogEntry, b: LogEntry): boolean {
  const isOneForward = a.event === "forwarded" && a.delivered === b.delivered;
  return a.machine !== b.machine && !isOneForward &&
    COLLIDING.includes(`${[a.event, b.event].sort()}`);
}

/** Held mail that one machine has ended, and another released. The files tell that by themselves. */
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
