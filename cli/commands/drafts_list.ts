import { ageSeconds } from "../../core/duration.ts";
import { stagedPath } from "../../drafts/acknowledgements/staging.ts";
import { waitingDrafts } from "../../drafts/waiting.ts";
import type { Call } from "../arguments/call.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { say, suggest } from "../terminal/say.ts";
import { draftTable } from "../views/draft_view.ts";

export function run(call: Call): void {
  const workspace = workspaceOf(call);
  using reading = progress("Reading mailboxes");
  const { drafts } = waitingDrafts(workspace, reading);
  if (call.switches.json) {
    return printJson(drafts.map(({ id, from, to, action, message, original, status, reason }) => ({
      id,
      from: from ?? null,
      to: to ?? null,
      action: action ?? null,
      message: message ?? null,
      age_seconds: original ? ageSeconds(original.age) : null,
      path: stagedPath(workspace.state, id),
      status,
      reason: reason ?? null,
    })));
  }
  if (drafts.length === 0) return say(`No drafts are waiting. "coord sweep" stages them.`);
  print([...draftTable(drafts, stdoutScreen()), ""]);
  const next = drafts.some(({ status }) => status === "ready") ? "review" : "sweep";
  suggest(`${styleOf(call).program} ${next}`);
}
