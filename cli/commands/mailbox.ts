import { EXIT } from "../../core/errors.ts";
import { counted } from "../../core/words.ts";
import { listMailboxEntries } from "../../mail/mailboxes/list.ts";
import { retire } from "../../mail/mailboxes/retire.ts";
import { shortPath } from "../../sweeper/digest/wording.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { print, printJson, printToStderr, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { listLines, printMail, reportAct, say } from "../terminal/say.ts";
import { messageTable } from "../views/message_view.ts";

export function list(call: Call): Exit {
  using reading = progress("Reading mailboxes");
  const { entries, complete } = listMailboxEntries(workspaceOf(call), reading);
  const style = styleOf(call);
  if (call.switches.json) printJson(entries);
  else if (entries.length === 0) {
    printToStderr([`There is no mailbox. "coord init" in a repository makes one.`]);
  } else {
    const hasAbout = entries.some(({ about }) => about);
    (hasAbout ? printMail : print)(listLines(
      ["MAILBOX", "STATE", "PENDING", "DEBT", "WHERE", ...hasAbout ? ["ABOUT"] : []],
      entries.map(({ name, state, pending, debt, path, machine, successor, about }) => [
        name,
        state,
        `${pending ?? "?"}`,
        `${debt ?? "?"}`,
        successor
          ? `succeeded by ${successor}`
          : machine
          ? `on ${machine}`
          : path
          ? shortPath(path, style)
          : "",
        ...hasAbout ? [about ?? ""] : [],
      ]),
    ));
  }
  return complete ? EXIT.ok : EXIT.partial;
}

async function retireMailbox(call: Call): Promise<void> {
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

export { retireMailbox as retire };
