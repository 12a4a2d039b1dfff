import { attempt } from "../../core/errors.ts";
import { namesIn } from "../../core/files.ts";
import { lockBriefly } from "../../core/lock.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import { killIfAlive, start, SYSTEM_PATH } from "../../core/process.ts";
import { MINUTE } from "../../core/time.ts";

// The temporary folders of drafting runs. They are removed even if coord is killed.

const PREFIX = "coord-propose-";

/**
 * Runs a shell script if coord dies before the returned value is disposed of. The shell waits on
 * its stdin, which the system closes when coord dies.
 */
export function ifCoordDies(script: string, argument: string): Disposable {
  const shell = start(["/bin/sh", "-c", `read -r _; ${script}`, "sh", argument], {
    cwd: "/",
    env: { PATH: SYSTEM_PATH },
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  });
  return {
    [Symbol.dispose]() {
      killIfAlive(shell);
      shell.stdin.close().catch(() => {});
    },
  };
}

/**
 * Removes the folders of runs whose clean-up shell was killed too. A live run holds a lock on its
 * folder.
 */
function clearLeftovers(fresh: string): void {
  const parent = parentOf(fresh);
  const now = Deno.statSync(fresh).mtime!.getTime();
  for (const name of namesIn(parent).filter((name) => name.startsWith(PREFIX))) {
    try {
      const { uid, mtime, isDirectory } = Deno.lstatSync(`${parent}/${name}`);
      // A folder that is under a minute old is kept, since its run may not have locked it yet.
      if (!isDirectory || uid !== Deno.uid() || now - mtime!.getTime() < MINUTE) continue;
      using folder = Deno.openSync(`${parent}/${name}`);
      if (folder.tryLockSync(true)) Deno.removeSync(`${parent}/${name}`, { recursive: true });
    } catch {
      // Another run has removed the folder.
    }
  }
}

/**
 * Creates a private temporary folder, and returns its real path. The folder is removed when `stack`
 * is disposed of.
 */
export function scratchFolder(stack: AsyncDisposableStack): string {
  const path = attempt(
    "create a temporary folder",
    () => realPath(Deno.makeTempDirSync({ prefix: PREFIX })),
  );
  // The pause gives the agent time to exit first.
  stack.use(ifCoordDies(`sleep 3; rm -rf "$1"`, path));
  stack.use(lockBriefly(path));
  // A failure to remove the folder must not lose a paid answer. A later run removes it.
  stack.defer(() => Deno.remove(path, { recursive: true }).catch(() => {}));
  clearLeftovers(path);
  return path;
}
