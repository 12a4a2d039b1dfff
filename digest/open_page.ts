import { replaceFile } from "../core/atomic.ts";
import { attempt, failure } from "../core/errors.ts";
import { SECOND, sleep } from "../core/time.ts";

// An opener that fails says so at once. One that runs for longer is the browser itself.
const PATIENCE = 2 * SECOND;

/** Saves a page in a private temporary file, and shows it with `opener`. Returns the file. */
export async function openPage(
  page: string,
  opener: string,
  env: Record<string, string>,
): Promise<string> {
  const path = attempt(
    "create a temporary file",
    () => Deno.makeTempFileSync({ prefix: "coord-digest-", suffix: ".html" }),
  );
  replaceFile(path, page, { mode: 0o600 });
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  const args = ["-c", `${opener} "$1"`, "sh", path];
  const child = new Deno.Command("/bin/sh", { args, env, clearEnv: true, ...streams }).spawn();
  const status = await Promise.race([child.status, sleep(PATIENCE)]);
  child.unref();
  if (status && !status.success) {
    throw failure(`${opener} could not open the page`, `open ${path} yourself, or set BROWSER`);
  }
  return path;
}
