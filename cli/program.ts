import { shellCommand } from "../core/escape.ts";
import { absolute, parentOf } from "../core/paths.ts";
import type { WorkerProgram } from "../sweeper/run_worker.ts";
import { variable, variables } from "./environment.ts";

/** How this very coord is started: from a checkout's source, or from the npm package's bundle. */
export interface Program {
  deno: string;
  /** The folder that holds `cli/` and `sweeper/`. */
  folder: string;
  bundled: boolean;
}

export function thisProgram(): Program {
  const entry = decodeURIComponent(new URL(Deno.mainModule).pathname);
  return {
    deno: Deno.execPath(),
    folder: parentOf(parentOf(entry)),
    bundled: !entry.endsWith(".ts"),
  };
}

export function entryPoint({ folder, bundled }: Program): string {
  return `${folder}/cli/main.${bundled ? "js" : "ts"}`;
}

/** The words that start coord from any folder, with nothing on PATH. */
export function commandLine(program: Program): string[] {
  const config = program.bundled ? ["--no-config"] : ["--config", `${program.folder}/deno.json`];
  return [program.deno, "run", "-A", "--quiet", ...config, entryPoint(program)];
}

/** What Deno needs in order to find its cache, and to stay off the network and out of colour. */
export function denoEnvironment(): Record<string, string> {
  const inherited = variables(["HOME", "XDG_CACHE_HOME", "DENO_DIR"]);
  if (inherited.DENO_DIR) inherited.DENO_DIR = absolute(inherited.DENO_DIR);
  return { ...inherited, DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
}

export function workerProgram(): WorkerProgram {
  const { deno, folder, bundled } = thisProgram();
  const script = `${folder}/sweeper/worker.${bundled ? "js" : "ts"}`;
  return { deno, script, env: { ...denoEnvironment(), ...variables(["TZ"]) } };
}

/** `coord` where PATH has it; else the whole command line, so that what an agent is told works. */
export function nameForAgents(): string {
  const isOnPath = (variable("PATH") ?? "").split(":").some((folder) => {
    try {
      return Deno.statSync(`${folder}/coord`).isFile;
    } catch {
      return false;
    }
  });
  return isOnPath ? "coord" : shellCommand(commandLine(thisProgram()));
}
