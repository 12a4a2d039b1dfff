import { EXIT } from "../../core/errors.ts";
import { draftsToReject } from "../../drafts/reject.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { workspaceOf } from "../from_call.ts";
import { rejectShown } from "../terminal/decisions.ts";
import { say } from "../terminal/say.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const workspace = workspaceOf(call);
  const waiting = draftsToReject(workspace, call.operands);
  if (waiting.drafts.length === 0) return say("No drafts are waiting.");
  return await rejectShown(workspace, waiting.drafts) === waiting.drafts.length
    ? EXIT.ok
    : EXIT.failed;
}
