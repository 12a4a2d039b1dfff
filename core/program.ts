import { statTarget } from "./files.ts";
import { realPath } from "./paths.ts";

/** Where the running copy of coord lies: either a source checkout, or the npm package's bundle. */
export interface Program {
  deno: string;
  /** The folder that holds `cli/` and `sweeper/`. */
  folder: string;
  bundled: boolean;
  /** The variables that let Deno find its cache, and turn off its update check and its colours. */
  env: Record<string, string>;
}

export function scriptOf(
  { folder, bundled }: Program,
  name: "cli/main" | "sweeper/worker",
): string {
  return `${folder}/${name}.${bundled ? "js" : "ts"}`;
}

/** The command that starts coord from any folder, with nothing on PATH. */
export function commandLine(program: Program): string[] {
  const config = program.bundled ? ["--no-config"] : ["--config", `${program.folder}/deno.json`];
  return [program.deno, "run", "-A", "--quiet", ...config, scriptOf(program, "cli/main")];
}

/**
 * A prefix for the commands that clients run. Deno fails before coord's first line if the working
 * folder was deleted, or if these variables were set for another program. bin/coord does the same.
 * The script reads no variable, since Gemini CLI would expand it in its settings.
 */
export const CLEAN_START: string[] = [
  "/bin/sh",
  "-c",
  "unset NODE_OPTIONS NODE_CHANNEL_FD DENO_V8_FLAGS DENO_AUDIT_PERMISSIONS; " +
  '[ "/$(pwd -P)" -ef . ] || cd /; exec "$@"',
  "sh",
];

/**
 * Whether a `cli/main.ts` or `.js` is coord's, judged by the sweeper's worker beside it. Undefined
 * if the file does not exist.
 */
export function isCoordScript(path: string): boolean | undefined {
  const worker = realPath(path).replace(/cli\/main(?=\.[jt]s$)/, "sweeper/worker");
  return statTarget(path) && worker !== realPath(path) && statTarget(worker) !== undefined;
}

/** The operating system user that coord runs as. */
export interface Account {
  home: string;
  /** XDG_DATA_HOME, or its default. */
  dataHome: string;
  uid: number;
  /** The environment in which other programs are run for that user. */
  env: Record<string, string>;
}
