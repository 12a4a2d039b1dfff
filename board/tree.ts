import { known, type Measured, unknown } from "../core/measured.ts";
import { parentOf, realPath } from "../core/paths.ts";
import { runProcess } from "../core/process.ts";
import { SECOND } from "../core/time.ts";
import { gitPlaceOf, nearestNamed } from "../mailbox/folder_names.ts";

/** Whether a checkout has uncommitted changes. */
export type Tree = "clean" | "dirty";

const GIT_TIMEOUT = 5 * SECOND;
const GIT_STATUS = [
  "git",
  // Otherwise git refreshes the index, and runs the program that the repository's own config names.
  ...["--no-optional-locks", "-c", "core.fsmonitor="],
  ...["status", "--porcelain", "--untracked-files=normal", "."],
];

/** A package that was given a name lies below the top of its checkout. */
function topOf(folder: string): string {
  try {
    const place = gitPlaceOf(folder);
    return place && nearestNamed(folder, place)?.folder === folder ? place.top : folder;
  } catch {
    return folder;
  }
}

export async function readTree(
  checkout: string,
  env: Record<string, string>,
): Promise<Measured<Tree>> {
  // Inside a git hook, GIT_DIR and its kin would point every call at one repository.
  const kept = Object.entries(env).filter(([name]) =>
    !/^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/.test(name)
  );
  const result = await runProcess(GIT_STATUS, {
    cwd: checkout,
    timeout: GIT_TIMEOUT,
    env: {
      ...Object.fromEntries(kept),
      LC_ALL: "C",
      // A folder that is no longer a repository must not answer for one around it.
      GIT_CEILING_DIRECTORIES: parentOf(topOf(realPath(checkout))),
    },
  });
  if (!result.known) return result;
  const { code, stdout, stderr } = result.value;
  if (code === 0 && stdout.length > 0) return known("dirty");
  if (code === 0 && !stderr.includes("could not open directory")) return known("clean");
  return unknown(`git status failed: ${stderr.split("\n")[0] || `exit ${code}`}`);
}
