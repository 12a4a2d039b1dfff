import { exactDuration } from "../core/duration.ts";
import { CoordError, failure } from "../core/errors.ts";
import { killIfAlive, PIPED, start } from "../core/process.ts";
import { type Program, scriptOf } from "../core/program.ts";
import { readLines } from "../core/streams.ts";
import { within } from "../core/time.ts";
import { confine } from "./confinement.ts";
import type { Announcement, Assignment, Report, WorkerResult } from "./protocol.ts";

export interface WorkerOptions {
  program: Program;
  timeout: number;
  /** Called with the worker's plan. The worker acts on the plan only after this has returned. */
  announce: (plan: Announcement) => void;
}

/** Runs the sweep's worker process to its end. It throws unless the worker reports "done". */
export async function runWorker(
  assignment: Assignment,
  options: WorkerOptions,
): Promise<WorkerResult> {
  const { program, timeout, announce } = options;
  using confinement = confine(assignment, program);
  const command = [program.deno, "run", ...confinement.flags, scriptOf(program, "sweeper/worker")];
  const child = start(command, { cwd: "/", env: program.env, ...PIPED });
  const stdin = child.stdin.getWriter();
  // A write fails if the worker has died. That is ignored here, and reported when its output ends.
  const tell = (line: string): Promise<void> =>
    stdin.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  const stderr = new Response(child.stderr).text();
  const converse = async (): Promise<WorkerResult> => {
    await tell(JSON.stringify(assignment));
    for await (const line of readLines(child.stdout)) {
      const report = JSON.parse(line) as Report;
      if (report.type === "done") return report;
      if (report.type === "failed") throw new CoordError(report.error);
      announce(report.plan);
      await tell("go");
    }
    const { signal, code } = await child.status;
    const said = (await stderr).trim().split("\n")[0];
    throw failure(
      `the sweep's worker ${signal ? `was killed by ${signal}` : `exited with ${code}`} before ` +
        `it finished${said && ` (${said})`}`,
      "run the sweep again",
    );
  };
  // The worker is killed but not awaited. One that is stuck in the kernel ignores even SIGKILL, and
  // the ping must still go out.
  const swept = await within(timeout, converse()).finally(() => killIfAlive(child));
  if (swept) return swept;
  throw failure(
    `the sweep timed out after ${exactDuration(timeout)}`,
    "look for a hung mount or a stuck release, or raise sweep_timeout",
  );
}
