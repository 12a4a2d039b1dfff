import { explain } from "../../drafts/explain.ts";
import { readQueue } from "../../drafts/plan.ts";
import { messageId } from "../../mailbox/id.ts";
import { relativePath } from "../../mailbox/message.ts";
import { scan } from "../../mailbox/scan.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Call } from "../arguments/call.ts";
import { resolveMessage } from "../references.ts";
import { progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";
import { wholeWorkspace } from "../workspace.ts";

const OUTLOOK = {
  staged: "is staged",
  due: "will be staged by the next sweep",
  deferred: "is due, but deferred by drafts_per_sweep or max_staged",
};

export function run(call: Call): void {
  const { policy } = loadSettings(call);
  const workspace = wholeWorkspace(call);
  const message = resolveMessage(workspace, call.operands[0]);
  using reading = progress("Reading mailboxes");
  const mail = scan(workspace.root, { now: Date.now(), onProgress: reading.onProgress });
  const result = explain(message, { scan: mail, queue: readQueue(workspace.state), policy });
  say(`Message ${messageId(message)}: ${relativePath(message)}`, "bold");
  if (result.status === "none") return say(`No draft: ${result.reason}.`);
  const { id, action, to } = result.draft;
  say(`Draft ${id} ("${action}", to ${to}) ${OUTLOOK[result.status]}: ${result.reason}.`);
}
