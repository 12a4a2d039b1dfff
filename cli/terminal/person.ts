import { write } from "./output.ts";
import { pauseProgress } from "./progress.ts";

/** Asks a question on the terminal, and returns the line typed. Undefined at the end of input. */
export async function askLine(question: string): Promise<string | undefined> {
  using _paused = pauseProgress();
  write(`${question} `);
  const buffer = new Uint8Array(4096);
  const read = await Deno.stdin.read(buffer);
  if (read !== null) return new TextDecoder().decode(buffer.subarray(0, read)).trim();
  write("\n");
}

/** Asks a yes-or-no question. Any answer but "y" or "yes" means no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await askLine(`${question} [y/N]`) ?? "");
}
