import { ageSeconds, claimAge, shortAge } from "../../core/duration.ts";
import { table } from "../../core/table.ts";
import { dayAndTime } from "../../core/time.ts";
import { advanceOrder, claimOrder, listOrders, takenOrder } from "../../mail/handle/orders.ts";
import { textOfBody } from "../../mail/send/letter.ts";
import { sendToAll } from "../../mail/send/send.ts";
import { heldNotice } from "../../mail/send/sent.ts";
import { messageId } from "../../mailbox/id.ts";
import { isOrder } from "../../mailbox/message.ts";
import type { Call } from "../arguments/call.ts";
import { bodyOf } from "../arguments/stdin.ts";
import { dueFlag } from "../arguments/times.ts";
import { atMostOne, exactlyOne } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { withConfirmation } from "../terminal/confirmation.ts";
import { printJson, printToStderr, stdoutScreen } from "../terminal/output.ts";
import { printMail, printMessages, reportAct, reportDelivery, say } from "../terminal/say.ts";

export async function send(call: Call): Promise<void> {
  exactlyOne(call, ["--to"]);
  const workspace = workspaceOf(call);
  const { subject } = call.values;
  const due = dueFlag(call, workspace.clock());
  const request = {
    due,
    to: call.lists.to!,
    onSent: reportDelivery,
    subject,
    create: call.switches.create,
    draft: call.switches.draft,
    body: bodyOf(call),
    kind: "order" as const,
  };
  await withConfirmation(workspace, (workspace) => sendToAll(workspace, actorOf(call), request));
  if (due !== undefined) printToStderr([`coord: due ${dayAndTime(due)}`]);
}

export function list(call: Call): void {
  atMostOne(call, ["--everywhere", "--repo"]);
  const { mailboxes, orders } = listOrders(workspaceOf(call), actorOf(call), call.switches);
  if (call.switches.json) {
    return printJson(orders.map(({ order, heldFor }) => ({
      id: messageId(order),
      mailbox: order.mailbox,
      state: heldFor ? "claimed" : "pending",
      from: order.header.from ?? null,
      subject: order.header.subject ?? null,
      age_seconds: ageSeconds(order.age),
      claimed_seconds: heldFor ? ageSeconds(heldFor) : null,
    })));
  }
  if (orders.length === 0) {
    const scope = call.switches.everywhere
      ? ""
      : ` for ${mailboxes[0]}; --everywhere lists the others'`;
    return say(`No orders are pending or taken${scope}.`);
  }
  const rows = orders.map(({ order, heldFor }) => [
    messageId(order),
    shortAge(order.age),
    heldFor ? `taken ${claimAge(ageSeconds(heldFor))}` : "pending",
    order.mailbox,
    order.header.from ?? "?",
    order.header.subject ?? "",
  ]);
  printMail(table(["ID", "AGE", "STATE", "TO", "FROM", "SUBJECT"], rows, stdoutScreen()));
}

export async function claim(call: Call): Promise<void> {
  const workspace = workspaceOf(call);
  const order = await claimOrder(workspace, actorOf(call), call.operands[0]);
  const id = messageId(order);
  reportAct(`Took ${id}`, () => {
    const { messages, endWith, caution } = takenOrder(workspace, order);
    const end = isOrder(order) ? `order done ${endWith}` : `send --reply-to ${endWith}`;
    say(
      `Took ${id}. End it with \`coord ${end}\`, or give it back with \`coord order return ${id}\``,
    );
    if (caution) say(caution, "yellow");
    printMessages(messages);
  });
}

export async function done(call: Call): Promise<void> {
  const tell = call.values.message === undefined ? undefined : await textOfBody(bodyOf(call));
  const order = await withConfirmation(
    workspaceOf(call),
    (workspace) =>
      advanceOrder(workspace, actorOf(call), { reference: call.operands[0], step: "done", tell }),
  );
  reportAct(`Order ${messageId(order)} is done`);
  if (order.held) printToStderr([`coord: the message ${heldNotice(order.held)}`]);
}

async function giveBack(call: Call): Promise<void> {
  const order = await advanceOrder(workspaceOf(call), actorOf(call), {
    reference: call.operands[0],
    step: "return",
  });
  reportAct(
    isOrder(order)
      ? `Order ${messageId(order)} is pending again`
      : `${messageId(order)} is no longer taken`,
  );
}

export { giveBack as return };
