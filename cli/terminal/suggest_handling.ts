import { shellWord } from "../../core/escape.ts";
import type { Part } from "../../mail/read/show.ts";
import { messageId } from "../../mailbox/id.ts";
import { isForPerson, mailboxTitle } from "../../mailbox/kinds.ts";
import { isQuestion } from "../../mailbox/message.ts";
import type { Thread } from "../../questions/thread.ts";
import type { CommandStyle } from "../../sweeper/digest/wording.ts";
import { agentMarker } from "../environment.ts";
import { suggest } from "./say.ts";

/** What can be done with a pending message, in commands that work from this folder. */
export function suggestHandling(
  { program }: CommandStyle,
  { request: message, lastFollowUp = message }: Pick<Thread, "request" | "lastFollowUp">,
  part: Part,
  isAnswer?: boolean,
): void {
  const id = messageId(message);
  if (part === "sender") {
    suggest(`${program} send --reply-to ${id} --message TEXT`, "Follow up");
    return suggest(`${program} retract ${id}`, "Take back");
  }
  if (agentMarker() && (isForPerson(message) || part === "bystander")) return;
  const last = messageId(lastFollowUp);
  const as = part === "addressee" ? "" : ` --repo ${shellWord(mailboxTitle(message.mailbox))}`;
  if (message.header.options) {
    suggest(`${program} send --reply-to ${last}${as} --choice N`, "Choose");
  }
  if (isQuestion(message)) {
    suggest(`${program} send --reply-to ${last}${as} --message TEXT`, "Reply");
  }
  if (isAnswer) {
    suggest(`${program} send --reply-to ${last}${as} --reply-expected --message TEXT`, "Ask again");
  }
  suggest(`${program} done ${last}${as}`, "Close");
}
