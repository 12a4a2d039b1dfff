import { shortAge } from "../../core/duration.ts";
import { EXIT } from "../../core/errors.ts";
import { searchMail } from "../../mail/read/search.ts";
import { messageJson, withBody } from "../../mail/read/show.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN_ADDRESS, isForPerson } from "../../mailbox/kinds.ts";
import { placeText } from "../../questions/wording.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { sinceFlag } from "../arguments/times.ts";
import { givenActor, workspaceOf } from "../from_call.ts";
import { printJson, printToStderr } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { listLines, printMail } from "../terminal/say.ts";

export function run(call: Call): Exit {
  const workspace = workspaceOf(call);
  const { from, to } = call.values;
  using reading = progress("Searching");
  const query = {
    words: call.operands,
    from,
    to,
    owed: call.switches.owed,
    since: sinceFlag(call),
  };
  const { statuses, skipped } = searchMail(workspace, givenActor(call), { ...reading, ...query });
  const { root } = workspace;
  if (call.switches.json) printJson(statuses.map((one) => messageJson(root, withBody(root, one))));
  else if (statuses.length === 0) printToStderr(["No message matches."]);
  else {
    const rows = statuses.map((status) => {
      const one = status.message;
      const { from = "?", subject = "" } = one.header;
      return [
        messageId(one),
        shortAge(one.age),
        from,
        isForPerson(one) ? HUMAN_ADDRESS : one.mailbox,
        placeText(status),
        subject,
      ];
    });
    printMail(listLines(["ID", "AGE", "FROM", "TO", "STATE", "SUBJECT"], rows));
  }
  return skipped.some(({ unreadable }) => unreadable) ? EXIT.partial : EXIT.ok;
}
