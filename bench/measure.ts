export interface Contender {
  command: string[];
  env: Record<string, string>;
  cwd?: string;
  input?: string;
  /** Untimed, before each run. */
  prepare?: () => void;
}

async function timeOnce(
  { command: [program, ...args], env, cwd, input, prepare }: Contender,
): Promise<number> {
  prepare?.();
  const started = performance.now();
  const child = new Deno.Command(program, {
    args,
    env,
    cwd,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const fed = new Blob([input ?? ""]).stream().pipeTo(child.stdin).catch(() => {});
  const { success, stderr } = await child.output();
  const elapsed = performance.now() - started;
  await fed;
  if (!success) throw new Error(`${args.join(" ")} failed: ${new TextDecoder().decode(stderr)}`);
  return elapsed;
}

/** Median milliseconds of each, after one warm-up. They take turns, so that drift hits all alike. */
export async function medians(rounds: number, contenders: Contender[]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [i, contender] of contenders.entries()) times[i].push(await timeOnce(contender));
  }
  return times.map((all) => all.slice(1).sort((a, b) => a - b)[Math.floor(rounds / 2)]);
}

/** The peak resident megabytes of the largest process in a command's tree, polled from /proc. */
export async function peakMegabytes(
  { command: [program, ...args], env, prepare }: Contender,
): Promise<number> {
  prepare?.();
  const child = new Deno.Command(program, { args, env, clearEnv: true, stdout: "null" }).spawn();
  let peak = 0;
  const visit = (pid: string): void => {
    try {
      const kilobytes = Deno.readTextFileSync(`/proc/${pid}/status`).match(/VmHWM:\s+(\d+)/)?.[1];
      peak = Math.max(peak, Number(kilobytes ?? 0) * 1024 / 1e6);
      Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean).forEach(
        visit,
      );
    } catch {
      // It has just ended.
    }
  };
  const timer = setInterval(() => visit(String(child.pid)), 2);
  await child.status;
  clearInterval(timer);
  return peak || NaN;
}
