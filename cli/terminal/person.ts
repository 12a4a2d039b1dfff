import { usageError } from "../../core/errors.ts";
import { type PersonsCommand, refuseAgents, RIGHTS } from "../../mail/who/rights.ts";
import type { Workspace } from "../../state/workspace.ts";
import { write } from "./output.ts";
import { pauseProgress } from "./progress.ts";

/** Refuses an agent, and anybody without a terminal. */
export function requirePerson(workspace: Workspace, command: PersonsCommand): void {
  refuseAgents(workspace, command);
  if (Deno.stdin.isTerminal() && Deno.stdout.isTerminal()) return;
  throw usageError(
    `only a person may ${RIGHTS[command].act}, and stdin or stdout is not a terminal`,
    "run the command in a terminal, with no pipe or redirection",
  );
}

/** Asks once on the terminal. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  using _paused = pauseProgress();
  write(`${question} [y/N] `);
  const buffer = new Uint8Array(4096);
  const read = await Deno.stdin.read(buffer);
  if (read === null) write("\n");
  return /^y(es)?$/i.test(new TextDecoder().decode(buffer.subarray(0, read ?? 0)).trim());
}
