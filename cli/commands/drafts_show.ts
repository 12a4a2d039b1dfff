import type { Call } from "../call.ts";
import { draftLines } from "../draft_view.ts";
import { print, stdoutScreen } from "../output.ts";
import { chosenDrafts, viewQueue } from "../queue.ts";

export function run(call: Call): void {
  const view = viewQueue(call);
  const [draft] = chosenDrafts(call, view);
  print(draftLines(draft, { ...view, screen: stdoutScreen(), originalRows: 200 }));
}
