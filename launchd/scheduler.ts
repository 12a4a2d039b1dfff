import { replaceFile } from "../core/atomic.ts";
import { attempt, attemptRead, type CoordError, failure } from "../core/errors.ts";
import { makeFolder, namesIn, readTextIfPresent, removeIfPresent } from "../core/files.ts";
import { parentOf } from "../core/paths.ts";
import { type Finished, runProcess } from "../core/process.ts";
import type { Account } from "../core/program.ts";
import { SECOND } from "../core/time.ts";
import { type Job, JOB_PREFIX } from "./job.ts";

/** The files, or the crontab line, that define a job. An empty list means no job. */
export type Definition = { place: string; text: string }[];

/** What coord needs from launchd, cron or systemd. */
export interface Scheduler {
  /**
   * A job's definition for this scheduler. It throws a usage error if the scheduler could not
   * follow the job exactly.
   */
  render(job: Job): Definition;
  read(name: string): Promise<Definition>;
  /** The definitions of coord's jobs for all roots. */
  readAll(): Promise<Definition>;
  /** Whether the scheduler will run the job. */
  isLoaded(name: string): Promise<boolean>;
  /** Installs a definition, or removes the job if the definition is empty. */
  put(name: string, definition: Definition): Promise<void>;
}

/**
 * Runs a scheduler's command, and returns its result whatever its exit code. LC_ALL=C makes its
 * messages recognisable.
 */
export async function runSchedulerCommand(
  account: Account,
  command: string[],
  input?: Uint8Array,
): Promise<Finished> {
  const env = { ...account.env, LC_ALL: "C" };
  const result = await runProcess(command, { env, input, timeout: 30 * SECOND });
  if (result.known) return result.value;
  throw failure(result.reason, "install it", { name: "scheduler" });
}

export function toolFailure(command: string[], { code, stderr }: Finished): CoordError {
  return failure(
    `"${command.join(" ")}" failed: ${stderr.split("\n")[0] || `exit ${code}`}`,
    "mend that, and run the command again",
  );
}

/** Like `runSchedulerCommand`, but it throws if the command fails. */
export async function requireSchedulerCommand(
  account: Account,
  command: string[],
  input?: Uint8Array,
): Promise<void> {
  const result = await runSchedulerCommand(account, command, input);
  if (result.code !== 0) throw toolFailure(command, result);
}

export function readFiles(paths: string[]): Promise<Definition> {
  return Promise.resolve(paths.flatMap((place) => {
    const text = attemptRead(place, () => readTextIfPresent(place));
    return text === undefined ? [] : [{ place, text }];
  }));
}

export function readJobFiles(folder: string): Promise<Definition> {
  const names = namesIn(folder).filter((name) => name.startsWith(JOB_PREFIX));
  return readFiles(names.map((name) => `${folder}/${name}`));
}

export function writeFiles(paths: string[], definition: Definition): void {
  for (const path of paths) {
    const file = definition.find(({ place }) => place === path);
    if (file) {
      makeFolder(parentOf(path));
      replaceFile(path, file.text, { mode: 0o644 });
    } else attempt(`remove ${path}`, () => removeIfPresent(path));
  }
}
