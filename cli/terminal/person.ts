import { write } from "./output.ts";
import { pauseProgress } from "./progress.ts";

/** Asks once on the terminal. Undefined when the person ends the input. */
export async function askLine(question: string): Promise<string | undefined> {
  using _paused = pauseProgress();
  write(`${question} `);
  const buffer = new Uint8Array(4096);
  const read = await Deno.stdin.read(buffer);
  if (read !== null) return new TextDecoder().decode(buffer.subarray(0, read)).trim();
  write("\n");
}

/** Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await askLine(`${question} [y/N]`) ?? "");
}
