import { ageSeconds, shortAge } from "../../core/duration.ts";
import { table } from "../../core/table.ts";
import { stagedPath } from "../../drafts/staging.ts";
import { waitingDrafts } from "../../drafts/waiting.ts";
import type { Call } from "../arguments/call.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { say, suggest } from "../terminal/say.ts";
import { styleOf, workspaceOf } from "../workspace.ts";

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
  const columns = [
    { title: "DRAFT" },
    { title: "WAIT", align: "right" as const },
    { title: "FROM", elastic: true },
    { title: "TO", elastic: true },
    { title: "SAYS" },
    { title: "ABOUT", elastic: true },
  ];
  const rows = drafts.map(
    ({ id, from = "?", to = "?", action = "?", original, status, reason }) => {
      const about = status === "ready" ? original?.header.subject ?? "" : `(${status}: ${reason})`;
      return [id, original ? shortAge(original.age) : "?", from, to, action, about];
    },
  );
  print([...table(columns, rows, stdoutScreen()), ""]);
  const next = drafts.some(({ status }) => status === "ready") ? "review" : "sweep";
  suggest(`${styleOf(call).program} ${next}`);
}
