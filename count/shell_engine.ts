import { readBytes } from "../core/files.ts";
import { isDebt, MAX_FRONT_MATTER_BYTES, type Message, pathOf } from "../mailbox/message.ts";

/**
 * Whether the older coord-count.sh counts a file as debt. That script knows only one exact
 * spelling of the header.
 */
function scriptSeesDebt(bytes: Uint8Array): boolean {
  const lines = new TextDecoder("latin1").decode(bytes).split("\n");
  if (lines[0] !== "---" || !lines.includes("---", 1)) return true;
  // The script looks for the closing line from the third line on, so it reads past an empty front
  // matter.
  const end = lines.indexOf("---", 2);
  return !lines.slice(1, end === -1 ? undefined : end).includes("reply-expected: no");
}

/** Whether `coord-count.sh` and coord disagree on whether a message is debt. */
export function shellEngineDisagrees(root: string, message: Message): boolean {
  try {
    const start = readBytes(pathOf(root, message), 2 * MAX_FRONT_MATTER_BYTES);
    return start !== undefined && scriptSeesDebt(start.bytes) !== isDebt(message);
  } catch {
    // Both count an unreadable file as debt.
    return false;
  }
}
