import { DAY } from "../../core/duration.ts";
import { selectAged } from "../../mail/aged.ts";
import { isTidiable } from "../../mail/tidy.ts";
import { scan } from "../../mailbox/scan.ts";
import { announceAged, archive } from "../archiving.ts";
import type { Call } from "../arguments/call.ts";
import { durationFlag } from "../arguments/values.ts";
import { progress } from "../terminal/progress.ts";
import { mailWorkspace } from "../workspace.ts";

export function run(call: Call): number {
  const olderThan = durationFlag(call, "older-than") ?? 14 * DAY;
  const workspace = mailWorkspace(call);
  using reading = progress("Reading mailboxes");
  const { mailboxes } = scan(workspace.root, { ...reading, now: Date.now() });
  const aged = selectAged(mailboxes, olderThan, isTidiable);
  const exit = announceAged(aged, olderThan);
  if (aged.candidates.length === 0) return exit;
  return archive(aged.candidates, { ...workspace, event: "closed", check: call.switches.check }) ||
    exit;
}
