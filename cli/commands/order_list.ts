import { ageSeconds, claimAge, shortAge } from "../../core/duration.ts";
import { table } from "../../core/table.ts";
import { listOrders } from "../../mail/handle/orders.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Call } from "../arguments/call.ts";
import { atMostOne } from "../arguments/values.ts";
import { actorOf, workspaceOf } from "../from_call.ts";
import { printJson, stdoutScreen } from "../terminal/output.ts";
import { printMail } from "../terminal/print_mail.ts";
import { say } from "../terminal/say.ts";

export function run(call: Call): void {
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
    return say(`No orders are pending or claimed${scope}.`);
  }
  const columns = [
    { title: "ID" },
    { title: "AGE", align: "right" as const },
    { title: "STATE" },
    ...["TO", "FROM", "SUBJECT"].map((title) => ({ title, elastic: true })),
  ];
  const rows = orders.map(({ order, heldFor }) => [
    messageId(order),
    shortAge(order.age),
    heldFor ? `claimed ${claimAge(ageSeconds(heldFor))}` : "pending",
    order.mailbox,
    order.header.from ?? "?",
    order.header.subject ?? "",
  ]);
  printMail(table(columns, rows, stdoutScreen()));
}
