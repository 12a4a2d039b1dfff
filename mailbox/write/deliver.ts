import { createFile, randomHex } from "../../core/atomic.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { type Address, pathOf } from "../message.ts";
import { senderSuffix, stampOf } from "../names.ts";

/** A file name for a message sent now. The random part keeps two senders apart. */
export function newFileName(now: number, from: string): string {
  return `${stampOf(now)}-${randomHex(12)}${senderSuffix(from)}`;
}

/** Puts a whole message in place, or nothing. It never overwrites. */
export function deliver(root: string, address: Address, text: string): void {
  const path = pathOf(root, address);
  makeFolder(parentOf(path));
  createFile(path, text);
}
