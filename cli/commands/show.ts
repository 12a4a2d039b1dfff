import { relativePath } from "../../mailbox/message.ts";
import { BROADCAST } from "../../mailbox/names.ts";
import { readNames } from "../../mailbox/root.ts";
import type { Call } from "../call.ts";
import { likelyMailbox } from "../identity.ts";
import { messageJson, messageLines, open } from "../message_view.ts";
import { print, printJson, stdoutScreen } from "../output.ts";
import { resolveMessage } from "../references.ts";
import { say } from "../say.ts";
import { suggestHandling } from "../suggest_handling.ts";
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
