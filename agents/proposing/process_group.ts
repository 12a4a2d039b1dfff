import { attempt, failure } from "../../core/errors.ts";
import { PIPED, start } from "../../core/process.ts";
import { SECOND, within } from "../../core/time.ts";
import type { Launch, Output } from "../hosts/drafter.ts";
import { ifCoordDies } from "./scratch.ts";

// A client starts programs of its own. It runs in a new process group, so that all of them can be
// killed together.

const MOST_OUTPUT = 32 * 1024 * 1024;
const GRACE = 2 * SECOND;

export interface GroupOptions extends Pick<Launch, "input" | "isDone"> {
  cwd: string;
  env: Record<string, string>;
  signal: AbortSignal;
}

function signalGroup({ pid }: Deno.ChildProcess, signal: Deno.Signal): void {
  try {
    Deno.kill(-pid, signal);
  } catch {
    // The group has no process left.
  }
}

/**
 * Runs a program until it ends or is stopped, and then kills whatever remains of its process group.
 */
export async function runGroup(
  command: string[],
  { cwd, env, input = "", signal, isDone }: GroupOptions,
): Promise<Output & { stoppedBy?: unknown }> {
  signal.throwIfAborted();
  const child = attempt(
    `start ${command[0]}`,
    () => start(command, { cwd, env, detached: true, ...PIPED }),
  );
  using _keeper = ifCoordDies(
    `kill -s TERM -- "-$1"; sleep 2; kill -s KILL -- "-$1"`,
    `${child.pid}`,
  );
  // A write error is ignored. If the program exits without reading its input, its exit code tells
  // why.
  new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});

  const flood = new AbortController();
  const stop = AbortSignal.any([signal, flood.signal]);
  const stopped = Promise.withResolvers<void>();
  stop.onabort = () => stopped.resolve();
  const texts = { stdout: "", stderr: "" };
  const reading = Promise.all((["stdout", "stderr"] as const).map(async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) {
      texts[name] += text;
      if (texts[name].length > MOST_OUTPUT) {
        return flood.abort(failure("its output is over 32 MiB", ""));
      }
      if (name === "stdout" && await isDone?.(texts.stdout)) return stopped.resolve();
    }
  }));

  await Promise.race([child.status, stopped.promise]);
  signalGroup(child, "SIGTERM");
  // The wait is limited, since a process that has left the group can hold the pipes open for ever.
  await within(GRACE, Promise.all([child.status, reading]));
  signalGroup(child, "SIGKILL");
  const { code } = await child.status;
  return { code, ...texts, stoppedBy: stop.reason };
}
