import { usageError } from "../../core/errors.ts";
import { chosen } from "../../core/words.ts";
import { count } from "../../count/count.ts";
import { isReserved, sameName } from "../../mailbox/names.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import type { Call } from "../call.ts";
import { rootPlace } from "../environment.ts";
import { write } from "../output.ts";
import { PROMPT_SNIPPETS } from "../prompt_snippets.ts";

/** Undefined when any part could not be measured, since the sum would then be too low. */
function debtOf(call: Call): number | undefined {
  const { repo } = call.values;
  const isWanted = (name: string): boolean => repo === undefined || sameName(name, repo);
  try {
    const root = rootPlace(call).path;
    if (repo !== undefined && !listMailboxes(root).some(isWanted)) return undefined;
    const { mailboxes, uncounted } = count(root, { now: Date.now() });
    if (uncounted.some(({ path }) => isWanted(path.split("/")[0]))) return undefined;
    return mailboxes.filter(({ name }) => isWanted(name)).reduce((sum, { debt }) => sum + debt, 0);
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
