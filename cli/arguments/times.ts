import { required } from "../../core/measured.ts";
import { parseDeadline, parseSince } from "../../core/moment.ts";
import { unknownZone } from "../environment.ts";
import type { Call } from "./call.ts";

/** How many milliseconds back `--since` reaches. It is apart from the other values, since it loads a library. */
export function sinceFlag({ values: { since } }: Call): number | undefined {
  return since === undefined
    ? undefined
    : required(parseSince(since, Date.now(), unknownZone()), "--since");
}

export function dueFlag({ values: { due } }: Call, now: number): number | undefined {
  return due === undefined ? undefined : required(parseDeadline(due, now, unknownZone()), "--due");
}
