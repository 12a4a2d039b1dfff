import { CLAUDE } from "../agents/hosts/claude.ts";
import type { Host } from "../agents/hosts/host.ts";
import { HOSTS } from "../agents/hosts/known_hosts.ts";
import { readHostFile, receiptsFolder, removeIfEmpty } from "../agents/install/host_files.ts";
import { type HooksRequest, uninstallHooks } from "../agents/install/install_hooks.ts";
import { hooksFileOf, type Profile, profilesOf } from "../agents/install/installed.ts";
import { attempt } from "../core/errors.ts";
import { exists, namesIn, readTextIfPresent, removeIfPresent, statTarget } from "../core/files.ts";
import type { Account } from "../core/program.ts";
import { copiesFolder } from "../core/stable_program.ts";
import { jobName } from "../launchd/job.ts";
import type { JobRequest } from "../launchd/plan_job.ts";
import { readFiles } from "../launchd/scheduler.ts";
import { everyJob } from "../launchd/schedulers.ts";
import { holdersOfJob, uninstallJob } from "../launchd/uninstall_job.ts";
import { settingsOrDefaults } from "../workspace/settings/settings.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Outcome, pathList, type Step } from "./step.ts";

const COPIES = ["deno", "program"];
// Matches a permission that coord may have installed: for a command, for an MCP tool, or for
// writing to the root.
const PERMISSION = /\(coord |__coord__|\/coord"/;
const SHELL_FILES = [".bashrc", ".bash_profile", ".zshrc", ".config/fish/config.fish"];

/** The files that uninstalling would change. Undefined if coord has nothing in this client. */
function filesToChange(request: Profile): string[] | undefined {
  const { file } = request;
  try {
    const { changes, hadReceipt } = uninstallHooks({ ...request, check: true });
    if (changes.length > 0) return changes.map(([path]) => path);
    return hadReceipt ? [file] : undefined;
  } catch {
    // The file is invalid. The step itself will report that.
    return [file];
  }
}

export function hostUndoStep(request: HooksRequest, files: string[] = []): Step {
  const { account, host = CLAUDE } = request;
  return {
    topic: host.title,
    plan: `take coord's hooks, permissions and MCP out of ${pathList(account, files)}`,
    run(): Outcome {
      const { file, serversFile, host, changes, warnings, hadReceipt } = uninstallHooks(request);
      const topic = host.title;
      // An entry that the person has edited counts as theirs, and is kept.
      const left = [file, serversFile ?? []].flat().filter((path) =>
        /cli\/main\.[jt]s\W+(hook|mcp)\b|\bcoord'? hook /.test(readHostFile(path) ?? "")
      );
      if (left.length > 0) {
        return {
          topic,
          done: `${pathList(account, left)} still runs coord, by an entry of your own`,
          warnings,
        };
      }
      const permitting = changes.filter(([, text = ""]) => !hadReceipt && PERMISSION.test(text));
      if (permitting.length > 0) {
        const files = pathList(account, permitting.map(([path]) => path));
        const done = `coord's hooks are out, but with no receipt it cannot tell its permissions ` +
          `from yours; delete those that name coord from ${files}`;
        return { topic, done, warnings };
      }
      const done = changes.length > 0
        ? `coord is out of ${pathList(account, changes.map(([path]) => path))}`
        : `${pathList(account, [file])} has no hook of coord's`;
      return { topic, done, warnings };
    },
  };
}

export function scheduleUndoStep(
  workspace: Workspace,
  request: Pick<JobRequest, "account" | "scheduler">,
): Step {
  return {
    topic: "Schedule",
    plan: `remove the job ${jobName(workspace.root)}`,
    async run(): Promise<Outcome> {
      const { removedFrom, staysWith } = await uninstallJob(workspace, request);
      const hasAlarm = removedFrom.length > 0 &&
        settingsOrDefaults(workspace.settings).healthcheck !== undefined;
      return {
        done: removedFrom.map((kind) => `${kind} no longer has the job`).join(", and ") ||
          `${request.scheduler ?? "this machine"} has no job for this root`,
        notes: staysWith.length > 0
          ? [`Its job is with ${staysWith.join(" and ")}, and stays.`]
          : hasAlarm
          ? ["Pause your healthcheck, or its alarm will fire."]
          : [],
      };
    },
  };
}

export function copyUndoSteps(account: Account): Step[] {
  const folder = copiesFolder(account);
  const copies = COPIES.map((name) => `${folder}/${name}`).filter(exists);
  return copies.length === 0 ? [] : [{
    topic: "Program",
    plan: `remove the copy in ${pathList(account, copies)}, unless something still runs it`,
    async run(): Promise<Outcome> {
      if (await isCopyInUse(account)) {
        return { done: "the copy stays, since another job or hook still runs it" };
      }
      attempt(`remove ${folder}`, () => {
        for (const path of copies) removeIfPresent(path, { recursive: true });
        removeIfEmpty(folder);
      });
      return { done: "the copy is removed" };
    },
  }];
}

/**
 * The steps that undo a set-up. Mail, state and settings are kept. With `hosts`, only those clients
 * are undone, and the job is kept too.
 */
export async function undoSteps(
  workspace: Workspace,
  { account, hosts }: { account: Account; hosts?: Host[] },
): Promise<Step[]> {
  return [
    ...profilesOf(account).filter(({ host }) => hosts?.includes(host) ?? true).flatMap(
      (profile) => {
        const files = filesToChange(profile);
        return files ? [hostUndoStep(profile, files)] : [];
      },
    ),
    ...!hosts && (await holdersOfJob(workspace, account)).length > 0
      ? [scheduleUndoStep(workspace, { account })]
      : [],
    ...copyUndoSteps(account),
  ];
}

/** The shell start-up files into which the person has pasted coord's prompt or completions. */
export function shellFilesWithCoord({ home }: Account): string[] {
  return SHELL_FILES.map((name) => `${home}/${name}`)
    .filter((path) => statTarget(path)?.isFile && readTextIfPresent(path)?.includes("_coord"));
}

async function isCopyInUse(account: Account): Promise<boolean> {
  // Any remaining receipt counts as a use. It may be for one project's settings, which could lie
  // anywhere.
  if (namesIn(receiptsFolder(account)).length > 0) return true;
  const hostFiles = Object.values(HOSTS)
    .flatMap((host) => [hooksFileOf(host, account), host.servers.file(account)]);
  const texts = [
    ...await readFiles(hostFiles),
    ...(await everyJob(account)).flatMap(([, jobs]) => jobs),
  ];
  return texts.some(({ text }) => /\/coord\/(deno(?!\.json)|program\/)/.test(text));
}
