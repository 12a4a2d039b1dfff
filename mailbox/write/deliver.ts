import { createFile, randomHex, syncFolder } from "../../core/atomic.ts";
import { attempt, type Complaint, failureAfter } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { SECOND } from "../../core/time.ts";
import { messageId } from "../id.ts";
import { type Address, pathOf } from "../message.ts";
import { senderSuffix, stampOf } from "../names.ts";

let last = { now: 0, count: 0 };

/**
 * A file name for a message that is sent now. The time is followed by the millisecond and a
 * counter, so that names sort in the order sent, and by a random part, so that two senders do not
 * collide.
 */
export function newFileName(now: number, from: string): string {
  last = { now, count: now === last.now ? last.count + 1 : 0 };
  const millisecond = String(Math.floor(now % SECOND)).padStart(3, "0");
  const count = last.count.toString(16).padStart(3, "0");
  return `${stampOf(now)}-${millisecond}${count}${randomHex(6)}${senderSuffix(from)}`;
}

/**
 * Writes a whole message into a mailbox, or throws and leaves nothing. It never overwrites a file.
 */
export function deliver(
  { root, warn }: { root: string; warn(complaint: Complaint): void },
  address: Address,
  content: string | Uint8Array,
): void {
  const path = pathOf(root, address);
  makeFolder(parentOf(path));
  createFile(path, content);
  try {
    attempt(`make it survive a power cut`, () => syncFolder(parentOf(path)));
  } catch (error) {
    warn(failureAfter(`${messageId(address)} was delivered`, error));
  }
}
