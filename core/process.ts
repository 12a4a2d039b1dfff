import { longDuration } from "./duration.ts";
import { causeOf, isAbsent } from "./errors.ts";
import { known, type Measured, unknown } from "./measured.ts";
import { within } from "./time.ts";

/** The exit code and output of a process that has ended. */
export interface Finished {
  code: number;
  stdout: Uint8Array;
  /** The text of stderr, trimmed. */
  stderr: string;
}

export interface ProcessOptions {
  /** The child's whole environment. The program is looked up on its PATH. */
  env: Record<string, string>;
  timeout: number;
  cwd?: string;
  input?: Uint8Array;
}

type CommandOptions = Omit<Deno.CommandOptions, "args" | "clearEnv"> & Pick<ProcessOptions, "env">;

/** A PATH that finds the standard Unix programs, on NixOS too. */
export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

export const PIPED = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;

/** Every child process is created here, so that each gets only the environment that it is given. */
export function commandFor([program, ...args]: string[], options: CommandOptions): Deno.Command {
  return new Deno.Command(program, { ...options, args, clearEnv: true });
}

export function start(words: string[], options: CommandOptions): Deno.ChildProcess {
  return commandFor(words, options).spawn();
}

/** Runs a program to its end. The result is unknown if it cannot be started or times out. */
export async function runProcess(
  [program, ...args]: string[],
  { env, timeout, cwd, input }: ProcessOptions,
): Promise<Measured<Finished>> {
  let child: Deno.ChildProcess;
  try {
    child = start([program, ...args], { cwd, env, ...PIPED, stdin: input ? "piped" : "null" });
  } catch (error) {
    const isMissing = isAbsent(error) || error instanceof Deno.errors.NotFound;
    return unknown(
      `${program} ${isMissing ? "was not found" : `did not start: ${causeOf(error)}`}`,
    );
  }
  // A write error is ignored. If the program exits without reading its input, its exit code tells
  // why.
  if (input) ReadableStream.from([input.slice()]).pipeTo(child.stdin).catch(() => {});
  // The wait is limited, since a grandchild can hold the pipes open long after the child is killed.
  const output = await within(timeout, child.output());
  if (output === undefined) {
    killIfAlive(child);
    return unknown(`${program} did not finish within ${longDuration(timeout)}`);
  }
  const { code, stdout, stderr } = output;
  return known({ code, stdout, stderr: new TextDecoder().decode(stderr).trim() });
}

export function killIfAlive(child: Deno.ChildProcess): void {
  try {
    child.kill("SIGKILL");
  } catch {
    // The child has already exited.
  }
}
