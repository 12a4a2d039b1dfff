import { readBytes } from "../core/files.ts";
import { isDebt, MAX_FRONT_MATTER_BYTES, type Message, pathOf } from "../mailbox/message.ts";

/** The script's rule, which knows one spelling and takes every byte literally. */
function scriptSeesDebt(bytes: Uint8Array): boolean {
  const lines = new TextDecoder("latin1").decode(bytes).split("\n");
  if (lines[0] !== "---" || !lines.includes("---", 1)) return true;
  // Its search for the end starts at the third line, so it reads on past an empty front matter.
  const end = lines.indexOf("---", 2);
  return !lines.slice(1, end === -1 ? undefined : end).includes("reply-expected: no");
}

/** Whether `coord-count.sh` would count this message otherwise than coord does. */
export function shellEngineDisagrees(root: string, message: Message): boolean {
  try {
    const start = readBytes(pathOf(root, message), 2 * MAX_FRONT_MATTER_BYTES);
    return start !== undefined && scriptSeesDebt(start.bytes) !== isDebt(message);
  } catch {
    // What cannot be read is debt to both.
    return false;
  }
}
