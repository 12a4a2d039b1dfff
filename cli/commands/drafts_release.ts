import { EXIT } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { beginRelease, releaseShown, warnRefused } from "../decisions.ts";
import { chosenDrafts } from "../queue.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { say } from "../terminal/say.ts";
import { draftLines } from "../views/draft_view.ts";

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
