import { write } from "./output.ts";
import { pauseProgress } from "./progress.ts";

/** Asks once on the terminal. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  using _paused = pauseProgress();
  write(`${question} [y/N] `);
  const buffer = new Uint8Array(4096);
  const read = await Deno.stdin.read(buffer);
  if (read === null) write("\n");
  return /^y(es)?$/i.test(new TextDecoder().decode(buffer.subarray(0, read ?? 0)).trim());
}
