import { attempt } from "../../core/errors.ts";
import { statIfPresent } from "../../core/files.ts";
import { lock } from "../../core/lock.ts";
import { type Address, type Folder, pathOf } from "../message.ts";
import { isInBothQueues } from "../order_queue.ts";
import { move } from "./move.ts";

/**
 * Moves an order out of one of the folders in `from`; undefined when it lies in none of them. Orders
 * move both ways, and a claim racing a return could unlink both names, so moves take a lock.
 */
export async function moveOrder(
  root: string,
  order: Address,
  { from, to, now }: { from: Folder[]; to: Folder; now: number },
): Promise<Address | undefined> {
  using _lock = await lock(`${root}/${order.mailbox}/orders`, { holder: "another order command" });
  if (isInBothQueues(root, order)) move(root, { ...order, folder: "orders" }, "orders/claimed");
  const source = from.map((folder) => ({ ...order, folder }))
    .find((address) => statIfPresent(pathOf(root, address)));
  if (source === undefined) return undefined;
  if (to === "orders/claimed") {
    const path = pathOf(root, source);
    attempt(`date the claim on ${path}`, () => Deno.utimeSync(path, new Date(now), new Date(now)));
  }
  return move(root, source, to);
}
