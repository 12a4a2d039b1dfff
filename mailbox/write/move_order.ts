import { attempt } from "../../core/errors.ts";
import { exists, isSameFile, statIfPresent } from "../../core/files.ts";
import { type Address, type Folder, pathOf } from "../message.ts";
import { isInBothQueues } from "../order_queue.ts";
import { laterTwin } from "../sync/twins.ts";
import { type Move, move } from "./move.ts";

export interface OrderMove {
  /** The folders that the order may be moved from. */
  from: Folder[];
  to: Folder;
  now: number;
  record?: (begun: Move) => void;
}

/**
 * Moves an order. Returns undefined if it is in none of the `from` folders. The caller must hold
 * the mail lock.
 */
export function moveOrder(
  root: string,
  order: Address,
  { from, to, now, record }: OrderMove,
): Address | undefined {
  finishClaim(root, order);
  const sources = from.map((folder) => ({ ...order, folder }));
  const target = pathOf(root, { ...order, folder: to });
  const interrupted = exists(target) &&
    sources.find((address) => isSameFile(pathOf(root, address), target));
  if (interrupted) return move(root, interrupted, to, record);
  const source = sources.find((address) =>
    statIfPresent(pathOf(root, address)) && !laterTwin(root, address)
  );
  if (source === undefined) return undefined;
  clearOrderTwins(root, order);
  if (to === "orders/claimed") {
    const path = pathOf(root, source);
    attempt(`date the claim on ${path}`, () => Deno.utimeSync(path, new Date(now), new Date(now)));
  }
  return move(root, source, to, record);
}

/**
 * Removes an order's twins from all but the latest folder that holds it. Returns whether there were
 * any.
 */
export function clearOrderTwins(root: string, order: Address): boolean {
  return (["orders", "orders/claimed"] as const).filter((folder) => {
    const later = laterTwin(root, { ...order, folder });
    return later && move(root, { ...order, folder }, later);
  }).length > 0;
}

/**
 * Leaves an order only among the claimed ones, if an interrupted claim or return has left it in
 * both queues.
 */
export function finishClaim(root: string, order: Address): void {
  if (isInBothQueues(root, order)) move(root, { ...order, folder: "orders" }, "orders/claimed");
}
