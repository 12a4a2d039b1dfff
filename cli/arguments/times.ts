// The flags that take a time. They are apart from values.ts because parsing a time loads a large
// library, which most commands do not need.
import { required } from "../../core/measured.ts";
import { parseDeadline, parseSince } from "../../core/moment.ts";
import { unknownZone } from "../environment.ts";
import type { Call } from "./call.ts";

/** How many milliseconds back `--since` reaches. */
export function sinceFlag({ values: { since } }: Call): number | undefined {
  return since === undefined
    ? undefined
    : required(parseSince(since, Date.now(), unknownZone()), "--since");
}

export function dueFlag({ values: { due } }: Call, now: number): number | undefined {
  return due === undefined ? undefined : required(parseDeadline(due, now, unknownZone()), "--due");
}
