import { asCoordError, failure } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { known, type Measured, orNull, unknown } from "../../core/measured.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import { runProcess } from "../../core/process.ts";
import { SECOND } from "../../core/time.ts";
import { gitPlaceOf, nearestNamed } from "../../mailbox/folder_names.ts";

/** Whether a checkout has uncommitted changes. */
export type Tree = "clean" | "dirty";

const GIT_TIMEOUT = 5 * SECOND;
// Without these options, git would rewrite the index, and run the fsmonitor program that the
// repository's config names.
const GIT = ["git", "--no-optional-locks", "-c", "core.fsmonitor="];
// Submodules are asked one by one, since each can have filters of its own.
const STATUS = ["status", "--porcelain", "--ignore-submodules=dirty"];

/**
 * The top of the checkout. That is the folder itself, unless the folder is a package with a mailbox
 * of its own.
 */
function topOf(folder: string): string {
  try {
    const place = gitPlaceOf(folder);
    return place && nearestNamed(folder, place)?.folder === folder ? place.top : folder;
  } catch {
    return folder;
  }
}

/**
 * Variables that turn off each filter, which git would otherwise run on a file that was touched.
 */
function withoutFilters(keys: string[]): Record<string, string> {
  const settings = keys
    .flatMap((key, i) => [[`GIT_CONFIG_KEY_${i}`, key], [`GIT_CONFIG_VALUE_${i}`, ""]]);
  return { GIT_CONFIG_COUNT: `${keys.length}`, ...Object.fromEntries(settings) };
}

/**
 * Whether a checkout has uncommitted changes. No hook, filter or monitor that the repository
 * configures is run.
 */
export async function readTree(
  checkout: string,
  env: Record<string, string>,
  untracked: "normal" | "no" = "normal",
): Promise<Measured<Tree>> {
  // Inside a git hook, GIT_DIR and related variables would point every call at one repository.
  const kept = Object.entries(env).filter(([name]) =>
    !/^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/.test(name)
  );
  const top = topOf(realPath(checkout));
  const git = async (args: string[], more?: Record<string, string>): Promise<string[]> => {
    const result = await runProcess([...GIT, ...args], {
      cwd: checkout,
      timeout: GIT_TIMEOUT,
      // The ceiling keeps git from using an enclosing repository, if this folder is no longer one.
      env: {
        ...Object.fromEntries(kept),
        ...more,
        LC_ALL: "C",
        GIT_CEILING_DIRECTORIES: parentOf(top),
      },
    });
    if (!result.known) throw failure(result.reason, "");
    const { code, stdout, stderr } = result.value;
    const entries = new TextDecoder().decode(stdout).split("\0").filter(Boolean);
    // "git config" exits 1 when nothing matches.
    const isWhole = entries.length > 0 || !stderr.includes("could not open directory");
    if (code <= Number(args[0] === "config") && isWhole) return entries;
    throw failure(`git status failed: ${stderr.split("\n")[0] || `exit ${code}`}`, "");
  };
  try {
    const filters = await git(["config", "-z", "--name-only", "--get-regexp", "^filter\\."]);
    const status = (path: string): Promise<string[]> =>
      git([...STATUS, `--untracked-files=${untracked}`, "-z", path], withoutFilters(filters));
    const changes = await status(".");
    // Without its filter, a file that was only touched looks changed.
    const mayMislead = filters.length > 0 && changes.every((entry) => entry.startsWith(" M "));
    if (changes.length > 0 && (!mayMislead || (await status(":(attr:!filter)")).length > 0)) {
      return known("dirty");
    }

    const entries = exists(`${top}/.gitmodules`) ? await git(["ls-files", "-z", "--stage"]) : [];
    for (const entry of entries.filter((entry) => entry.startsWith("160000 "))) {
      const folder = `${checkout}/${entry.slice(entry.indexOf("\t") + 1)}`;
      const inner = exists(`${folder}/.git`)
        ? await readTree(folder, env, untracked)
        : known<Tree>("clean");
      if (orNull(inner) !== "clean") return inner;
    }
    return changes.length > 0
      ? unknown("a file may have changed, and coord runs no filter to tell")
      : known("clean");
  } catch (thrown) {
    return unknown(asCoordError(thrown).problem);
  }
}
