import { counted } from "../../core/words.ts";
import { retire } from "../../mail/mailboxes/retire.ts";
import type { Call } from "../arguments/call.ts";
import { workspaceOf } from "../from_call.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";

export async function run(call: Call): Promise<void> {
  const request = { mailbox: call.operands[0], to: call.values.to };
  const { mailbox, successor, forwarded, closed } = await retire(workspaceOf(call), request);
  const moved = successor === undefined
    ? ""
    : `, and forwarded ${counted(forwarded.length, "message")} to ${successor}`;
  const fact = `Retired ${mailbox}${moved}. Its archive stays`;
  reportAct(fact, () => {
    say(`${fact}.`);
    if (closed.length === 0) return;
    say(`Closed what ${successor} itself had asked, since it would have owed that to itself:`);
    print(messageTable(closed, stdoutScreen()));
  });
}
