import { messageId } from "../../mailbox/id.ts";
import type { Call } from "../arguments/call.ts";
import { moveNamedOrder } from "../order_moves.ts";
import { say } from "../terminal/say.ts";

export async function run(call: Call): Promise<void> {
  const order = await moveNamedOrder(call, {
    from: ["orders/claimed"],
    to: "orders",
    otherwise: "is not claimed",
  });
  say(`Order ${messageId(order)} is pending again.`);
}
