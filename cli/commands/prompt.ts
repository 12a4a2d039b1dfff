import { usageError } from "../../core/errors.ts";
import { chosen } from "../../core/words.ts";
import { isDebt } from "../../mailbox/message.ts";
import { isReserved, sameName } from "../../mailbox/names.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { readMailbox } from "../../mailbox/scan.ts";
import type { Call } from "../call.ts";
import { rootPlace } from "../environment.ts";
import { write } from "../output.ts";
import { PROMPT_SNIPPETS } from "../prompt_snippets.ts";

/** Undefined when any part could not be measured, since the sum would then be too low. */
function debtOf(call: Call): number | undefined {
  const { repo } = call.values;
  try {
    const root = rootPlace(call).path;
    const names = listMailboxes(root).filter((name) => repo === undefined || sameName(name, repo));
    if (repo !== undefined && names.length === 0) return undefined;
    const now = Date.now();
    let debt = 0;
    for (const name of names) {
      const { messages, unreadable } = readMailbox(root, name, now);
      if (unreadable !== undefined) return undefined;
      debt += messages.filter(isDebt).length;
    }
    return debt;
  } catch {
    return undefined;
  }
}

export function run(call: Call): void {
  const { init, repo } = call.values;
  if (init !== undefined) return write(chosen(init, PROMPT_SNIPPETS, "shell"));
  if (repo !== undefined && isReserved(repo)) {
    throw usageError(`"${repo}" is reserved; name a mailbox`);
  }
  const debt = debtOf(call);
  if (debt !== 0) write(`${debt ?? "?"}\n`);
}
