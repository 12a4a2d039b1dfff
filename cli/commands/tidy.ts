import { DAY } from "../../core/time.ts";
import { closeMail } from "../../mail/handle/close.ts";
import type { Call } from "../arguments/call.ts";
import { durationFlag } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { progress } from "../terminal/progress.ts";
import { announceCandidates, mayMove, reportClosed } from "../views/closing_view.ts";

export async function run(call: Call): Promise<number> {
  const olderThan = durationFlag(call, "older-than") ?? 14 * DAY;
  using working = progress("Tidying");
  const closed = await closeMail(workspaceOf(call), actorOf(call), {
    ...working,
    closing: { olderThan, tidy: true },
    approve(candidates) {
      announceCandidates(candidates, olderThan);
      return candidates.messages.length > 0 && mayMove(call);
    },
  });
  return reportClosed(closed);
}
