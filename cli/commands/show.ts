import { relativePath } from "../../mailbox/message.ts";
import { BROADCAST } from "../../mailbox/names.ts";
import { readNames } from "../../mailbox/root.ts";
import type { Call } from "../arguments/call.ts";
import { likelyMailbox } from "../identity.ts";
import { resolveMessage } from "../references.ts";
import { suggestHandling } from "../suggest_handling.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { say } from "../terminal/say.ts";
import { messageJson, messageLines, open } from "../views/message_view.ts";
import { mailWorkspace } from "../workspace.ts";

export function run(call: Call): void {
  const workspace = mailWorkspace(call);
  const here = likelyMailbox(call, workspace.root);
  const message = resolveMessage(workspace, call.operands[0], here);
  const opened = open(workspace.root, message);
  if (call.switches.json) return printJson(messageJson(workspace.root, opened));
  say(relativePath(message), "dim");
  print(messageLines(opened, stdoutScreen()));
  if (message.folder === "inbox" && message.mailbox !== BROADCAST) {
    suggestHandling(call, message, {
      asOwner: readNames(workspace.root).same(here, message.mailbox),
    });
  }
}
