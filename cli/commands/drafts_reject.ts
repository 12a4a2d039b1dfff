import { EXIT } from "../../core/errors.ts";
import type { Call, Exit } from "../call.ts";
import { rejectDrafts } from "../decisions.ts";
import { exactlyOne } from "../flag_values.ts";
import { chosenDrafts, viewQueue } from "../queue.ts";
import { say } from "../say.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const view = viewQueue(call);
  const chosen = chosenDrafts(call, view);
  if (chosen.length === 0) return say("No drafts are waiting.");
  return await rejectDrafts(chosen, view) === chosen.length ? EXIT.ok : EXIT.failed;
}
