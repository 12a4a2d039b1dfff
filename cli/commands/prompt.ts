import { usageError } from "../../core/errors.ts";
import { chosen } from "../../core/words.ts";
import { isDebt } from "../../mailbox/message.ts";
import { isReserved } from "../../mailbox/names.ts";
import { readNames } from "../../mailbox/root.ts";
import { eachMailbox } from "../../mailbox/scan.ts";
import type { Call } from "../arguments/call.ts";
import { rootPlace } from "../environment.ts";
import { write } from "../terminal/output.ts";
import { PROMPT_SNIPPETS } from "../views/prompt_snippets.ts";

/** Undefined when any part could not be measured, since the sum would then be too low. */
async function debtOf(call: Call): Promise<number | undefined> {
  const { repo } = call.values;
  try {
    const root = rootPlace(call).path;
    const names = readNames(root);
    // Only an empty root is worth a look at the state.
    if (names.all.length === 0) (await import("../workspace.ts")).mailRoot(call);
    const counted = names.all.filter((name) => repo === undefined || names.same(name, repo));
    if (repo !== undefined && counted.length === 0) return undefined;
    let debt = 0;
    for (const { messages, gaps } of eachMailbox(root, counted, { now: Date.now() })) {
      if (gaps) return undefined;
      debt += messages.filter(isDebt).length;
    }
    return debt;
  } catch {
    return undefined;
  }
}

export async function run(call: Call): Promise<void> {
  const { init, repo } = call.values;
  if (init !== undefined) return write(chosen(init, PROMPT_SNIPPETS, "shell"));
  if (repo !== undefined && isReserved(repo)) {
    throw usageError(`"${repo}" is reserved; name a mailbox`);
  }
  const debt = await debtOf(call);
  if (debt !== 0) write(`${debt ?? "?"}\n`);
}
