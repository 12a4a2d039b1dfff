import { replaceFile } from "../../core/atomic.ts";
import { attempt, failure } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { start } from "../../core/process.ts";
import { SECOND, within } from "../../core/time.ts";

// An opener that fails does so at once. One that is still running after this time is the browser
// itself.
const PATIENCE = 2 * SECOND;

/** Turns one entry of BROWSER into a shell command, in which "$1" is the page. */
function shellLineFor(opener: string): string {
  if (opener.startsWith("/") && exists(opener)) return `${shellWord(opener)} "$1"`;
  if (!opener.includes("%s")) return `${opener} "$1"`;
  const pageWithin: Record<string, string> = { "'": `'"$1"'`, '"': "${1}" };
  return opener.replace(
    /\\.|'[^']*'|"[^"]*"|%[%s]/g,
    (part) => part.replace(/%[%s]/g, (code) => code === "%%" ? "%" : pageWithin[part[0]] ?? '"$1"'),
  );
}

async function opens(opener: string, path: string, env: Record<string, string>): Promise<boolean> {
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  const child = start(["/bin/sh", "-c", shellLineFor(opener), "sh", path], { env, ...streams });
  const status = await within(PATIENCE, child.status);
  child.unref();
  return !status || status.success;
}

/**
 * Saves a page in a private temporary file, opens it, and returns its path. `openers` has the form
 * of BROWSER: commands to try in turn, separated by colons, with `%s` for the page.
 */
export async function openPage(
  page: string,
  openers: string,
  env: Record<string, string>,
): Promise<string> {
  const path = attempt(
    "create a temporary file",
    () => Deno.makeTempFileSync({ prefix: "coord-digest-", suffix: ".html" }),
  );
  replaceFile(path, page, { mode: 0o600 });
  // The colon in "file://%s" does not separate two commands.
  for (const opener of openers.split(/:(?!\/\/)/).filter((one) => one.trim())) {
    if (await opens(opener, path, env)) return path;
  }
  throw failure(`${openers} could not open the page`, `open ${path} yourself, or set BROWSER`);
}
