import { EXIT } from "../../core/errors.ts";
import { waitingDrafts } from "../../drafts/waiting.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { rejectShown } from "../terminal/decisions.ts";
import { refuseAgents } from "../terminal/person.ts";
import { say } from "../terminal/say.ts";
import { workspaceOf } from "../workspace.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  refuseAgents("reject drafts");
  const workspace = workspaceOf(call);
  const waiting = waitingDrafts(workspace, { references: call.operands });
  if (waiting.drafts.length === 0) return say("No drafts are waiting.");
  return await rejectShown(workspace, waiting) === waiting.drafts.length ? EXIT.ok : EXIT.failed;
}
