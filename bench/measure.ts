import { shortened } from "../core/words.ts";

export interface Contender {
  command: string[];
  env: Record<string, string>;
  cwd?: string;
  input?: string;
  /** The input waits until the output holds this. */
  prompt?: string;
  /** Untimed, before each run. */
  prepare?: () => void;
}

export async function timeOnce(contender: Contender): Promise<number> {
  const { command: [program, ...args], env, cwd, input = "", prompt, prepare } = contender;
  prepare?.();
  const started = performance.now();
  const streams = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  const child = new Deno.Command(program, { args, env, cwd, clearEnv: true, ...streams }).spawn();
  const stdin = child.stdin.getWriter();
  const feed = (): Promise<void> => stdin.write(new TextEncoder().encode(input)).catch(() => {});
  const close = (): Promise<void> => stdin.close().catch(() => {});
  const stderr = new Response(child.stderr).text();
  let shown = "";
  let fed = prompt === undefined ? feed().then(close) : undefined;
  for await (const bytes of child.stdout) {
    if (fed === undefined && (shown += new TextDecoder().decode(bytes)).includes(prompt!)) {
      fed = feed();
    }
  }
  const { success } = await child.status;
  const elapsed = performance.now() - started;
  await close();
  if (success && fed) return elapsed;
  throw new Error(`${shortened(args.join(" "), 200)} failed: ${await stderr}${shown}`);
}

/**
 * Median milliseconds of each, after one warm-up. They take turns, so that drift hits all alike.
 */
export async function medians(rounds: number, contenders: Contender[]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [i, contender] of contenders.entries()) times[i].push(await timeOnce(contender));
  }
  return times.map((all) => all.slice(1).sort((a, b) => a - b)[Math.floor(rounds / 2)]);
}

/** The peak resident megabytes of the largest process in a tree so far, from /proc. */
export function peakOf(pid: number | string): number {
  try {
    const kilobytes = Deno.readTextFileSync(`/proc/${pid}/status`).match(/VmHWM:\s+(\d+)/)?.[1];
    const children = Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`).split(" ").filter(
      Boolean,
    );
    return Math.max(Number(kilobytes ?? 0) * 1024 / 1e6, ...children.map(peakOf));
  } catch {
    // It has just ended.
    return 0;
  }
}

/** `peakOf` a command, polled until it ends. */
export async function peakMegabytes(
  { command: [program, ...args], env, prepare }: Contender,
): Promise<number> {
  prepare?.();
  const child = new Deno.Command(program, { args, env, clearEnv: true, stdout: "null" }).spawn();
  let peak = 0;
  const timer = setInterval(() => peak = Math.max(peak, peakOf(child.pid)), 2);
  await child.status;
  clearInterval(timer);
  return peak || NaN;
}
