/** Prints a line, and makes the run fail if its target is missed. */
export function verdict(work: string, figures: string, target: string, isMet: boolean): void {
  if (!isMet) Deno.exitCode = 1;
  console.log(`${isMet ? "met   " : "MISSED"} ${work}: ${figures} (target: ${target})`);
}

export function ratio([ours, theirs]: number[], baseline: string): string {
  return `${ours.toFixed(0)} ms, ${(ours / theirs).toFixed(2)} x ${baseline} (${
    theirs.toFixed(0)
  } ms)`;
}

export function atMost(limit: number, work: string, times: number[], baseline: string): void {
  verdict(work, ratio(times, baseline), `at most ${limit} x`, times[0] / times[1] <= limit);
}

/** A figure that has no target. */
export function aside(work: string, times: number[], baseline: string): void {
  console.log(`       ${work}: ${ratio(times, baseline)}`);
}
