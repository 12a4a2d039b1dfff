import { explain } from "../../drafts/acknowledgements/explain.ts";
import { messageId } from "../../mailbox/id.ts";
import { relativePath } from "../../mailbox/message.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { progress } from "../terminal/progress.ts";
import { say } from "../terminal/say.ts";

const OUTLOOK = {
  staged: "is staged",
  due: "will be staged by the next sweep",
  deferred: "is due, but deferred by drafts_per_sweep or max_staged",
};

export function run(call: Call): void {
  using reading = progress("Reading mailboxes");
  const result = explain(workspaceOf(call), call.operands[0], reading);
  const { message } = result;
  say(`Message ${messageId(message)}: ${relativePath(message)}`, "bold");
  if (result.status === "none") return say(`No draft: ${result.reason}.`);
  const { id, action, to } = result.draft;
  say(`Draft ${id} ("${action}", to ${to}) ${OUTLOOK[result.status]}: ${result.reason}.`);
}
