import { EXIT } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { exactlyOne } from "../arguments/values.ts";
import { workspaceOf } from "../from_call.ts";
import { beginDeciding, releaseShown, warnNotReleased } from "../terminal/decisions.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { say } from "../terminal/say.ts";
import { draftBatchLines, draftLines } from "../views/draft_view.ts";

export async function run(call: Call): Promise<Exit> {
  exactlyOne(call, ["ID", "--all"]);
  const workspace = workspaceOf(call);
  const { drafts, policy } = await beginDeciding(workspace, call.operands);
  if (drafts.length === 0) return say("No drafts are waiting.");
  const ready = drafts.filter(({ status }) => status === "ready");
  const options = { root: workspace.root, policy, screen: stdoutScreen(), originalRows: 6 };
  print(
    ready.length > 1
      ? draftBatchLines(ready, options)
      : ready.flatMap((draft) => [...draftLines(draft, options), ""]),
  );
  for (const { id, status, reason } of drafts) {
    if (status !== "ready") warnNotReleased(workspace, id, reason);
  }
  if (ready.length === 0) return EXIT.failed;
  if (!await confirm(`Release ${counted(ready.length, "draft")}?`)) {
    say("Nothing was sent.");
    return EXIT.failed;
  }
  return await releaseShown(workspace, ready) === drafts.length ? EXIT.ok : EXIT.failed;
}
