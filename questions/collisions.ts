// What two machines did to one message while they were apart. Both acts stand, so a person should know.

import { isoTime, WEEK } from "../core/time.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import type { LogEntry } from "../state/log.ts";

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
        colliding.map(({ event, machine }) => `${event} on ${machine}`).join(" and ")
      } while they were apart`,
      remedy: `both stand; "coord thread ${id}" shows them`,
      collision: true,
    }];
  });
}
