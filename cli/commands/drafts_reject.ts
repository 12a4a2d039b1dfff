import { EXIT } from "../../core/errors.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { rejectDrafts } from "../decisions.ts";
import { chosenDrafts, viewQueue } from "../queue.ts";
import { say } from "../terminal/say.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const view = viewQueue(call);
  const chosen = chosenDrafts(call, view);
  if (chosen.length === 0) return say("No drafts are waiting.");
  return await rejectDrafts(chosen, view) === chosen.length ? EXIT.ok : EXIT.failed;
}
