import { shellWord } from "../core/escape.ts";
import { messageId } from "../mailbox/id.ts";
import { isDebt, type Message } from "../mailbox/message.ts";
import type { Call } from "./arguments/call.ts";
import { print } from "./terminal/output.ts";
import { suggest } from "./terminal/say.ts";
import { styleOf } from "./workspace.ts";

/** The commands that take a pending message out of its inbox, as they work from this folder. */
export function suggestHandling(
  call: Call,
  message: Message,
  { asOwner }: { asOwner: boolean },
): void {
  const { program } = styleOf(call);
  const id = messageId(message);
  const as = (flag: string): string => asOwner ? "" : ` --${flag} ${shellWord(message.mailbox)}`;
  print([""]);
  if (isDebt(message)) {
    suggest(`${program} send --reply-to ${id}${as("from")} --message TEXT`, "Reply");
  }
  suggest(`${program} done ${id}${as("repo")}`, "Close");
}
