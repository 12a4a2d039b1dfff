import { EXIT } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { givenActor, workspaceOf } from "../from_call.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";

export async function run(call: Call): Promise<Exit> {
  const { reopened, pending, failures } = await reopen(
    workspaceOf(call),
    givenActor(call),
    call.operands,
    Deno.cwd,
  );
  const fact = `Reopened ${counted(reopened.length, "message")}`;
  reportAct(fact, () => {
    for (const message of pending) say(`${messageId(message)} is pending already.`);
    print(messageTable(reopened, stdoutScreen()));
    say(`${fact}.`);
  });
  return failures > 0 ? EXIT.failed : EXIT.ok;
}
