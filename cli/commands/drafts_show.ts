import { waitingDrafts } from "../../drafts/waiting.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { draftLines } from "../views/draft_view.ts";

export function run(call: Call): void {
  const workspace = workspaceOf(call);
  using reading = progress("Reading mailboxes");
  const { drafts: [draft], policy } = waitingDrafts(workspace, {
    ...reading,
    references: call.operands,
  });
  print(
    draftLines(draft, { root: workspace.root, policy, screen: stdoutScreen(), originalRows: 200 }),
  );
}
