import { CoordError, usageError } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import { readNames } from "../../mailbox/root.ts";
import { moveOrder } from "../../mailbox/write/move_order.ts";
import { archive, listCandidates } from "../archiving.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { identityOf } from "../identity.ts";
import { resolveMessage } from "../references.ts";
import { say } from "../terminal/say.ts";
import { mailWorkspace } from "../workspace.ts";

export async function run(call: Call): Promise<Exit> {
  const workspace = mailWorkspace(call);
  const message = resolveMessage(workspace, call.operands[0]);
  const { mailbox } = identityOf(call, workspace.root, { flag: "from", movesMail: true });
  const id = messageId(message);
  if (!readNames(workspace.root).same(message.header.from, mailbox)) {
    throw usageError(`${id} was not sent by ${mailbox}; only its sender can retract it`);
  }
  const now = Date.now();
  const tooLate = new CoordError(
    `${id} was handled or retracted already; send a correction instead`,
  );
  if (message.folder.startsWith("orders")) {
    const moved = await moveOrder(workspace.root, message, {
      from: ["orders"],
      to: "orders/archive",
      now,
    });
    if (moved === undefined) throw tooLate;
    return say(`Retracted order ${id}.`);
  }
  if (message.folder === "archive") throw tooLate;
  listCandidates([message]);
  const exit = archive([message], { ...workspace, event: "retracted" });
  say("Whoever has read it already is not told.");
  return exit;
}
