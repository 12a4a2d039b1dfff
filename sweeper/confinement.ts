import type { Program } from "../core/program.ts";
import { statePaths } from "../workspace/state/state_paths.ts";
import type { Assignment } from "./protocol.ts";

export interface Confinement extends Disposable {
  /** The flags for `deno run`. */
  flags: string[];
}

const PACKAGES = ["@noble/hashes/sha2.js", "leven"];

/**
 * An import map for a worker that runs from source. It names the files that the supervisor has
 * already loaded, so the worker needs no registry.
 */
function packageMap(): string {
  const imports = Object.fromEntries(PACKAGES.map((name) => [name, import.meta.resolve(name)]));
  return `data:application/json,${encodeURIComponent(JSON.stringify({ imports }))}`;
}

/**
 * The Deno permissions of the sweep's worker. It may read the root and the state, and write the
 * staged drafts and the log. Network, subprocesses, environment and FFI are all denied.
 */
export function confine(
  { root, state, check }: Pick<Assignment, "root" | "state" | "check">,
  { bundled }: Program,
): Confinement {
  const paths = statePaths(state);
  const read = [root, state];
  const write = check ? [] : [paths.staged, paths.log];
  const common = ["--quiet", "--no-prompt", "--no-remote", "--no-npm", "--no-lock"];
  if (!bundled) common.push(`--import-map=${packageMap()}`);
  if (!read.some((path) => path.includes(","))) {
    // An empty --allow-write would allow everything.
    const writes = write.length > 0 ? [`--allow-write=${write.join(",")}`] : [];
    const flags = [...common, "--no-config", `--allow-read=${read.join(",")}`, ...writes];
    return { flags, [Symbol.dispose]() {} };
  }
  // Deno 2.9 splits a flag's paths at every comma, even a doubled one. So paths with commas go in a
  // permission set, which is JSON.
  const config = Deno.makeTempFileSync({ prefix: "coord-worker-", suffix: ".json" });
  const permissions = { worker: { read, write: write.length > 0 && write } };
  Deno.writeTextFileSync(config, JSON.stringify({ permissions }));
  return {
    flags: [...common, `--config=${config}`, "--permission-set=worker"],
    [Symbol.dispose]: () => Deno.removeSync(config),
  };
}
