import { messageJson, showMessage } from "../../mail/show.ts";
import { relativePath } from "../../mailbox/message.ts";
import { BROADCAST } from "../../mailbox/names.ts";
import type { Call } from "../arguments/call.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { messageLines, suggestHandling } from "../views/message_view.ts";
import { actorOf, styleOf, workspaceOf } from "../workspace.ts";

export function run(call: Call): void {
  const workspace = workspaceOf(call);
  const shown = showMessage(workspace, actorOf(call), call.operands[0]);
  if (call.switches.json) return printJson(messageJson(workspace.root, shown));
  const { message, isOwn } = shown;
  say(relativePath(message), "dim");
  print(messageLines(shown, stdoutScreen()));
  if (message.folder === "inbox" && message.mailbox !== BROADCAST) {
    suggestHandling(styleOf(call), message, isOwn);
  }
}
