import { createFile, randomHex, syncFolder } from "../../core/atomic.ts";
import { attempt, type Complaint, despite } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { SECOND } from "../../core/time.ts";
import { messageId } from "../id.ts";
import { type Address, pathOf } from "../message.ts";
import { senderSuffix, stampOf } from "../names.ts";

let last = { now: 0, count: 0 };

/**
 * A file name for a message sent now. After the second come the millisecond and a count within it,
 * so that names sort as they were sent, and then a random part, which keeps two senders apart.
 */
export function newFileName(now: number, from: string): string {
  last = { now, count: now === last.now ? last.count + 1 : 0 };
  const millisecond = String(Math.floor(now % SECOND)).padStart(3, "0");
  const count = last.count.toString(16).padStart(3, "0");
  return `${stampOf(now)}-${millisecond}${count}${randomHex(6)}${senderSuffix(from)}`;
}

/** Puts a whole message in place, or throws and leaves none. It never overwrites. */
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
    warn(despite(`${messageId(address)} was delivered`, error));
  }
}
