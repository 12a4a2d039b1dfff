import type { Call } from "../arguments/call.ts";
import { chosenDrafts, viewQueue } from "../queue.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { draftLines } from "../views/draft_view.ts";

export function run(call: Call): void {
  const view = viewQueue(call);
  const [draft] = chosenDrafts(call, view);
  print(draftLines(draft, { ...view, screen: stdoutScreen(), originalRows: 200 }));
}
