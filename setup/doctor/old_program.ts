// After an upgrade, the job and the hooks can still run a copy of the earlier coord. Builds can
// share a version number, so their files are compared.

import { exists, isSameFile, namesIn, readTextIfPresent, statTarget } from "../../core/files.ts";
import { wholeHash } from "../../core/hash.ts";
import { parentOf } from "../../core/paths.ts";
import type { Account, Program } from "../../core/program.ts";

/** The user's account, and the copy of coord that is running now. */
export interface Installed {
  account: () => Account;
  program: Program;
}

/** The text of the files below a folder, as one hash. */
function treeHash(path: string): string {
  return wholeHash(
    statTarget(path)?.isDirectory
      ? namesIn(path).map((name) => name + treeHash(`${path}/${name}`)).join()
      : readTextIfPresent(path) ?? "",
  );
}

/**
 * Whether a `cli/main` script is of another build than this coord. A bundle's `cli/` names every
 * other part by its hash.
 */
export function isOtherBuild(script: string, program: Program): boolean {
  const [theirs, ours] = [parentOf(script), `${program.folder}/cli`];
  return exists(script) && !isSameFile(theirs, ours) && treeHash(theirs) !== treeHash(ours);
}
