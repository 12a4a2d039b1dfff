import { EXIT } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import type { Call, Exit } from "../call.ts";
import { confirm } from "../confirm.ts";
import { beginRelease, releaseShown, warnRefused } from "../decisions.ts";
import { draftLines } from "../draft_view.ts";
import { exactlyOne } from "../flag_values.ts";
import { print, stdoutScreen } from "../output.ts";
import { chosenDrafts } from "../queue.ts";
import { say } from "../say.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const view = await beginRelease(call);
  const chosen = chosenDrafts(call, view);
  if (chosen.length === 0) return say("No drafts are waiting.");
  const ready = chosen.filter(({ status }) => status === "ready");
  const options = { ...view, screen: stdoutScreen(), originalRows: 6 };
  print(ready.flatMap((draft) => [...draftLines(draft, options), ""]));
  for (const { id, status, reason } of chosen) if (status !== "ready") warnRefused(id, reason);
  if (ready.length === 0) return EXIT.failed;
  if (!await confirm(`Release ${counted(ready.length, "draft")}?`)) {
    say("Nothing was sent.");
    return EXIT.failed;
  }
  return await releaseShown(ready, view) === chosen.length ? EXIT.ok : EXIT.failed;
}
