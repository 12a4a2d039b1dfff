import { statfsSync } from "node:fs";
import { exists } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { runProcess, SYSTEM_PATH } from "../../core/process.ts";
import { SECOND } from "../../core/time.ts";
import { someOf } from "../../core/words.ts";
import { fault, type Finding } from "./finding.ts";

// A volume with less free space than this counts as full. It is too little for a sweep's digests or
// a few messages.
const FEWEST_FREE_BYTES = 64 * 1024;
const FEWEST_FREE_FILES = 8;
// A shell command that lists the unwritable paths. Deno's own access() checks only the mode, and so
// misses a read-only mount.
const LIST_UNWRITABLE =
  `xargs -0 sh -c 'for path; do [ -w "$path" ] || printf "%s\\0" "$path"; done' sh`;

function isFull(path: string): boolean {
  const { blocks, bavail, bsize, files, ffree } = statfsSync(path);
  // A volume that does not count blocks or files reports a total of zero.
  return (blocks > 0 && bavail * bsize < FEWEST_FREE_BYTES) ||
    (files > 0 && ffree < FEWEST_FREE_FILES);
}

/**
 * Checks that a folder, and those of the `inner` paths that exist, are writable and not full. It
 * writes nothing.
 */
export async function diskFindings(
  check: string,
  top: string,
  inner: string[],
): Promise<Finding[]> {
  // A folder that does not exist yet would be created in its nearest existing parent.
  while (!exists(top)) top = parentOf(top);
  const paths = [top, ...inner.filter(exists)];
  const asked = await runProcess(["/bin/sh", "-c", LIST_UNWRITABLE], {
    env: { PATH: SYSTEM_PATH },
    input: new TextEncoder().encode(paths.join("\0")),
    timeout: 30 * SECOND,
  });
  if (!asked.known) return [fault(check, `${top} does not answer`, "look for a hung mount")];
  if (asked.value.code !== 0) {
    return [fault(check, `cannot tell whether ${top} is writable`, "install xargs")];
  }
  const unwritable = new TextDecoder().decode(asked.value.stdout).split("\0").slice(0, -1);
  if (unwritable.length > 0) {
    const where = unwritable[0] === top ? top : someOf(unwritable, 3);
    const remedy = "mount its volume writable, or check its owner and mode";
    return [fault(check, `the ${check} is read-only at ${where}`, remedy)];
  }
  const full = paths.find(isFull);
  return full
    ? [fault(check, `the ${check}'s volume is full at ${full}`, "free some space on it")]
    : [];
}
