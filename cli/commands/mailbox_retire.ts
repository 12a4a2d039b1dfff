import { counted } from "../../core/words.ts";
import { retire } from "../../mail/mailboxes/retire.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { reportAct } from "../terminal/say.ts";

export async function run(call: Call): Promise<void> {
  const request = { mailbox: call.operands[0], to: call.values.to };
  const { mailbox, successor, forwarded } = await retire(workspaceOf(call), request);
  const moved = successor === undefined
    ? ""
    : `, and forwarded ${counted(forwarded.length, "message")} to ${successor}`;
  reportAct(`Retired ${mailbox}${moved}. Its archive stays`);
}
