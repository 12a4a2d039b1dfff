import { attemptRead, causeOf } from "../core/errors.ts";
import { statIfPresent } from "../core/files.ts";
import { known, type Measured, unknown } from "../core/measured.ts";
import { wholeFolder } from "./gaps.ts";
import { type Address, type Message, pathOf } from "./message.ts";
import { readFolder } from "./read_folder.ts";
import { mayHaveOrders } from "./root.ts";

/** An order that has been claimed. */
export interface Claim {
  /** The order. */
  order: Message;
  /** Milliseconds since the order was claimed. A claim never expires. */
  heldFor: Measured<number>;
}

/** A mailbox's open orders. */
export interface Orders {
  /** The orders that nobody has claimed. */
  pending: Message[];
  /** The orders that have been claimed. */
  claimed: Claim[];
  /** A sync tool's conflict copies of those orders, if there are any. */
  copies?: Message[];
  /** Files that a sync tool has left behind, of orders that have since moved to a later folder. */
  leftovers?: Message[];
}

/**
 * Whether an order is both pending and claimed, as an interrupted move leaves it. It then counts as
 * claimed.
 */
export function isInBothQueues(root: string, address: Address): boolean {
  const [pending, claimed] = (["orders", "orders/claimed"] as const)
    .map((folder) => statIfPresent(pathOf(root, { ...address, folder })));
  return pending !== undefined && pending.ino === claimed?.ino;
}

/**
 * How long ago an order was claimed. Claiming sets the file's modification time, since a move
 * leaves no portable date.
 */
function heldFor(root: string, order: Message, now: number): Measured<number> {
  const claimedAt = statIfPresent(pathOf(root, order))?.mtime?.getTime();
  const isMeasured = claimedAt !== undefined && claimedAt > 0 && claimedAt <= now + 60_000;
  return isMeasured ? known(Math.max(0, now - claimedAt)) : unknown("its time is not a past one");
}

/**
 * A mailbox's orders. It throws if any cannot be read, so that a fault never looks like an empty
 * queue.
 */
export function ordersOf(root: string, mailbox: string, now: number): Orders {
  return mayHaveOrders(root, mailbox)
    ? listOrderFolders(root, mailbox, now)
    : { pending: [], claimed: [] };
}

/** Like `ordersOf`, for a mailbox that is known to have an orders folder. */
export function listOrderFolders(root: string, mailbox: string, now: number): Orders {
  const listings = (["orders", "orders/claimed"] as const)
    .map((folder) => readFolder(root, { mailbox, folder }, { now }));
  const [pending, claimed] = listings.map(wholeFolder);
  const copies = listings.flatMap(({ copies }) => copies);
  const leftovers = listings.flatMap(({ leftovers = [] }) => leftovers);
  return attemptRead(`${mailbox}/orders`, () => ({
    pending: pending.filter((order) => !isInBothQueues(root, order)),
    claimed: claimed.map((order) => ({ order, heldFor: heldFor(root, order, now) })),
    ...copies.length > 0 && { copies },
    ...leftovers.length > 0 && { leftovers },
  }));
}

export function readOrders(root: string, mailbox: string, now: number): Measured<Orders> {
  try {
    return known(ordersOf(root, mailbox, now));
  } catch (error) {
    return unknown(causeOf(error));
  }
}
