import type { Host } from "../agents/hosts/host.ts";
import { hostsSeen } from "../agents/install/installed.ts";
import { usageError } from "../core/errors.ts";
import { exists, statTarget } from "../core/files.ts";
import { isWithin, realPath } from "../core/paths.ts";
import type { Account } from "../core/program.ts";
import { someOf } from "../core/words.ts";
import { schedulerKind } from "../launchd/plan_job.ts";
import { schedulerNamed } from "../launchd/schedulers.ts";
import { DEEPEST, repositoriesUnder } from "../mail/mailboxes/repositories_under.ts";
import { whereIs } from "../mailbox/presence.ts";
import { findRepository, repositoryKey } from "../mailbox/repository.ts";
import { listMailboxes } from "../mailbox/root.ts";
import { loadSettings, type Settings } from "../workspace/settings/settings.ts";
import { readJobRecord } from "../workspace/state/job_record.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** What "coord setup" finds on this machine, before it changes anything. */
export interface MachineSurvey {
  /** The checkouts that setup is to claim. */
  checkouts: string[];
  /** The number of those checkouts, plus the ones that already have a mailbox. */
  total: number;
  hosts: Host[];
  settings: Settings;
  scheduler: string;
  hasJob: boolean;
}

export interface SurveyRequest {
  account: Account;
  folders: string[];
  /** The folder to search if the request names none. The `repos` setting is searched too. */
  here: string;
  /** The clients to set up. The default is all that are installed. */
  hosts?: Host[];
  scheduler?: string;
}

function checkoutsAt(workspace: Workspace, folder: string): string[] {
  const below = repositoriesUnder(workspace, folder);
  const around = statTarget(folder) && findRepository(workspace.root, folder);
  return below.length === 0 && around ? [around.path] : below;
}

function givenCheckouts(workspace: Workspace, folders: string[]): string[] {
  const missing = folders.find((folder) => !statTarget(folder));
  if (missing) throw usageError(`${missing} does not exist`, "give the folder of your checkouts");
  // A shell glob also matches files and plain folders, so it is an error only if no repository is
  // found at all.
  const checkouts = folders.flatMap((folder) => checkoutsAt(workspace, folder));
  if (checkouts.length > 0) return checkouts;
  throw usageError(
    `there is no git repository in ${someOf(folders, 3)}, down to ${DEEPEST} levels`,
    "give the folder of your checkouts",
  );
}

function claimedCheckouts(workspace: Workspace): string[] {
  return (exists(workspace.root) ? listMailboxes(workspace.root) : []).flatMap((mailbox) => {
    const where = whereIs(workspace, mailbox);
    return where?.presence === "present" ? [where.path] : [];
  });
}

export async function surveyMachine(
  workspace: Workspace,
  request: SurveyRequest,
): Promise<MachineSurvey> {
  const { account, folders, here, hosts = hostsSeen(account) } = request;
  const settings = loadSettings(workspace, { mayBeAbsent: true });
  // The home folder is not searched, since it also holds other people's repositories: plugins,
  // caches and downloads.
  const nearby = isWithin(realPath(account.home), realPath(here)) ? [] : [here];
  const checkouts = folders.length > 0
    ? givenCheckouts(workspace, folders)
    : [...settings.repos, ...nearby].flatMap((folder) => checkoutsAt(workspace, folder));
  const scheduler = await schedulerKind(workspace.state, request);
  await schedulerNamed(scheduler, account);
  return {
    checkouts: [...new Set(checkouts)],
    total: new Set(
      [...checkouts, ...folders.length > 0 ? [] : claimedCheckouts(workspace)].map(repositoryKey),
    ).size,
    hosts,
    settings,
    scheduler,
    hasJob: readJobRecord(workspace.state) !== undefined,
  };
}
