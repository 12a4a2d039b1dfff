import { usageError } from "../../core/errors.ts";
import { write } from "./output.ts";
import { pauseProgress } from "./progress.ts";

// Not CLAUDECODE: people's IDE terminals set that one too.
const AGENT_MARKERS = ["CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GEMINI_CLI"];

/** Refuses unless a person seems to be there. It guards against accidents, not against intent. */
export function requirePerson(): void {
  const marker = AGENT_MARKERS.find((name) => Deno.env.has(name));
  if (marker !== undefined) {
    throw usageError(
      `only a person may release drafts, and ${marker} marks this as an agent's shell`,
      "run the command yourself in a terminal of your own",
    );
  }
  if (!Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) {
    throw usageError(
      "only a person may release drafts, and stdin or stdout is not a terminal",
      "run the command in a terminal, with no pipe or redirection",
    );
  }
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
