import { usageError } from "../../core/errors.ts";
import { agentMarker } from "../environment.ts";
import { write } from "./output.ts";
import { pauseProgress } from "./progress.ts";

/** Refuses in an agent's shell. It guards against accidents, not against intent. */
export function refuseAgents(act: string): void {
  const marker = agentMarker();
  if (marker === undefined) return;
  throw usageError(
    `only a person may ${act}, and ${marker} marks this as an agent's shell`,
    "run the command yourself in a terminal of your own",
  );
}

/** Also refuses without a terminal. */
export function requirePerson(act: string): void {
  refuseAgents(act);
  if (Deno.stdin.isTerminal() && Deno.stdout.isTerminal()) return;
  throw usageError(
    `only a person may ${act}, and stdin or stdout is not a terminal`,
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
