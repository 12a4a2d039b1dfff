// The environment that a shell has in a folder. direnv and mise can give each checkout an account
// of its own, and their files are programs, so coord asks the tools themselves.
import { stripVTControlCharacters } from "node:util";
import { longDuration } from "../../core/duration.ts";
import { failure } from "../../core/errors.ts";
import { findOnPath } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import type { Account } from "../../core/program.ts";
import { MINUTE } from "../../core/time.ts";
import { maskSecrets } from "../../drafts/code/mask_secrets.ts";
import { runGroup } from "./process_group.ts";

type Environment = Account["env"];

export interface FolderEnvironment {
  env: Environment;
  /** The variables that the folder's files set or unset. */
  changed: string[];
  /** The files that direnv has read for it. */
  watched: string[];
}

// Long enough to unlock a password store, or to enter a Nix shell that has been built.
const PATIENCE = MINUTE;
// "mise env" adds a folder's variables, but only mise's hook takes back those of another folder.
const LEAVE_MISE =
  `set -e; changes=$("$0" --no-config hook-env --force -s bash); eval "$changes"; exec /usr/bin/env -0`;

/** What a tool prints. If it refuses or fails, the error has its words. */
async function askTool(command: string[], folder: string, env: Environment): Promise<string> {
  const lead = `${baseName(command[0])} gives no environment for ${folder}`;
  const { code, stdout, stderr, stoppedBy } = await runGroup(command, {
    cwd: folder,
    env: { ...env, PWD: folder },
    signal: AbortSignal.timeout(PATIENCE),
  });
  const remedy = "enter that folder in your shell, and mend what it reports";
  if (stoppedBy) throw failure(`${lead} within ${longDuration(PATIENCE)}`, remedy);
  if (code === 0) return stdout;
  const words = stripVTControlCharacters(stderr).replace(/\s+/g, " ");
  throw failure(`${lead}: ${maskSecrets(words).slice(-400) || `it exited ${code}`}`, remedy);
}

/** An environment with the changes that a tool prints as JSON. A null unsets its variable. */
async function changedBy(
  command: string[],
  folder: string,
  env: Environment,
): Promise<Environment> {
  // Asking must not make mise fetch anything.
  const changes = JSON.parse(await askTool(command, folder, { ...env, MISE_OFFLINE: "1" }) || "{}");
  const entries = Object.entries<string | null>({ ...env, ...changes });
  return Object.fromEntries(
    entries.flatMap(([name, value]) => value === null ? [] : [[name, value]]),
  );
}

async function withoutMise(mise: string, env: Environment): Promise<Environment> {
  const listed = await askTool(["bash", "-c", LEAVE_MISE, mise], "/", env);
  return Object.fromEntries(
    [...listed.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name, value]) => [name, value]),
  );
}

async function filesWatchedBy(direnv: string, env: Environment): Promise<string[]> {
  if (!env.DIRENV_WATCHES) return [];
  const dump = await askTool([direnv, "show_dump", env.DIRENV_WATCHES], "/", env);
  return JSON.parse(dump).map(({ Path, path = Path }: Record<string, string>) => path);
}

/** What a shell would have after changing to a folder. It throws if a tool refuses or fails. */
export async function environmentIn(
  folder: string,
  shell: Environment,
): Promise<FolderEnvironment> {
  const [direnv, mise] = ["direnv", "mise"].map((tool) => findOnPath(tool, shell.PATH));
  // The person's shell may be in another checkout, so that one's variables are unloaded first.
  let plain = direnv ? await changedBy([direnv, "export", "json"], "/", shell) : shell;
  if (mise && plain.__MISE_DIFF) plain = await withoutMise(mise, plain);
  let env = mise ? await changedBy([mise, "env", "--json"], folder, plain) : plain;
  if (direnv) env = await changedBy([direnv, "export", "json"], folder, env);
  return {
    env,
    changed: Object.keys({ ...plain, ...env }).filter((name) => plain[name] !== env[name]),
    watched: direnv ? await filesWatchedBy(direnv, env) : [],
  };
}
