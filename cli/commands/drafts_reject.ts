import { EXIT, usageError } from "../../core/errors.ts";
import { draftsToReject, LONGEST_REASON } from "../../drafts/reject.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { workspaceOf } from "../from_call.ts";
import { rejectShown, rejectWrittenShown } from "../terminal/decisions.ts";
import { say } from "../terminal/say.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const workspace = workspaceOf(call);
  const { drafts, written } = draftsToReject(workspace, call.operands);
  const total = drafts.length + written.length;
  if (total === 0) return say("No drafts are waiting.");
  const reason = call.values.reason?.trim() || undefined;
  if (reason && reason.length > LONGEST_REASON) {
    throw usageError(`the reason is over ${LONGEST_REASON} characters`, "shorten it");
  }
  let rejected = drafts.length > 0 ? await rejectShown(workspace, drafts, reason) : 0;
  for (const draft of written) {
    rejected += Number(await rejectWrittenShown(workspace, draft, reason));
  }
  return rejected === total ? EXIT.ok : EXIT.failed;
}
