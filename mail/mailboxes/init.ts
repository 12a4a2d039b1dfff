import { appendLines, replaceFile } from "../../core/atomic.ts";
import {
  asCoordError,
  CoordError,
  failure,
  onlyAPersonMay,
  usageError,
} from "../../core/errors.ts";
import { makeFolder, readTextIfPresent, statTarget } from "../../core/files.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import {
  gitPlaceOf,
  NAME_FILE,
  namesPath,
  pathInCheckout,
  readFolderNames,
} from "../../mailbox/folder_names.ts";
import {
  findRepository,
  mainPathOf,
  nameClash,
  otherOwnerOf,
  type Repository,
  repositoryKey,
} from "../../mailbox/repository.ts";
import { listMailboxes, LONGEST_ABOUT, originPath, readNames } from "../../mailbox/root.ts";
import { makeInbox, makeRoot, removeOrigin, revive } from "../../mailbox/write/origin.ts";
import { changeMachine, joinMachines } from "../../workspace/machine.ts";
import { changeSetting } from "../../workspace/settings/change.ts";
import { holdLists } from "../../workspace/settings/hold.ts";
import { readSettings } from "../../workspace/settings/settings.ts";
import { readBranches, writeBranch } from "../../workspace/state/branches.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { actingIn, repositoryName } from "../who/actor.ts";
import { probableMailbox, refuseOthersMailbox } from "../who/identify.ts";
import { refuseStrangers } from "../who/strangers.ts";
import { claimMailbox } from "./claim.ts";
import { repositoriesUnder } from "./repositories_under.ts";

function openMailboxOf(workspace: Workspace, folder: string): Repository {
  if (!statTarget(folder)) throw usageError(`${folder} does not exist`, "give a checkout's path");
  const { repository, otherOwner, doubt } = actingIn(workspace, folder) ?? {};
  if (repository === undefined) {
    throw usageError(
      `${folder} is in no git repository`,
      "give a checkout's path, or that of a folder of checkouts",
    );
  }
  const objection = otherOwner ? nameClash(repository, otherOwner) : doubt;
  if (objection) throw new CoordError({ kind: "failed", ...objection });
  claimMailbox(workspace, repository, true);
  return repository;
}

/** A repository that has claimed its mailbox. */
export interface Claimed extends Repository {
  /** The folders, among those given, that belong to this repository. */
  folders: string[];
}

/**
 * Creates the root, and claims a mailbox for the repository around each folder, or for those below
 * it. Without folders, it is the repository around `here`. One wrong folder does not stop the
 * others.
 */
export function initialise(
  workspace: Workspace,
  { folders, here }: { folders: string[]; here?: string },
): (Claimed | CoordError)[] {
  makeRoot(workspace.root);
  joinMachines(workspace);
  const chosen = folders.length === 0 && here && findRepository(workspace.root, here)
    ? [here]
    : folders;
  // An agent may do the first set-up. After that, only the person lets a stranger in.
  const isRestricted = workspace.agentMarker &&
    listMailboxes(workspace.root).some((name) => originPath(workspace.root, name));
  const results = new Map<string, Claimed | CoordError>();
  const claim = (folder: string): void => {
    try {
      const below = repositoriesUnder(workspace, folder);
      if (below.length > 0) return below.forEach(claim);
      if (isRestricted) refuseStrangers(workspace, folder);
      const repository = openMailboxOf(workspace, folder);
      const earlier = results.get(repository.name) as Claimed | undefined;
      results.set(repository.name, { ...repository, folders: [...earlier?.folders ?? [], folder] });
    } catch (thrown) {
      results.set(folder, asCoordError(thrown));
    }
  };
  chosen.forEach(claim);
  return [...results.values()];
}

/** The result of giving a folder a mailbox name. */
export interface Named extends Repository {
  /** The mailbox that this folder had claimed before. It is unclaimed now. */
  former?: string;
  /** True if the `hold` setting listed the old name, and so now lists the new name too. */
  joinsHold: boolean;
}

/**
 * Adds a mailbox to the `hold` setting. This is done before the new name is used, so that no mail
 * slips out if a later step fails.
 */
async function addToHold(workspace: Workspace, mailbox: string): Promise<void> {
  if (workspace.agentMarker) {
    throw onlyAPersonMay("give another name to a folder whose mail is held");
  }
  makeInbox(workspace.root, mailbox);
  const words = [...readSettings(workspace.settings).hold, mailbox];
  await changeSetting(workspace, { key: "hold", words });
}

/**
 * `coord init --as`: gives a folder the mailbox of this name, unless another existing checkout has
 * it.
 */
export async function initialiseAs(
  workspace: Workspace,
  { folder, name, here }: { folder: string; name: string; here?: string },
): Promise<Named> {
  const { root } = workspace;
  if (!statTarget(folder)?.isDirectory) {
    throw usageError(`${folder} is no folder`, "give a checkout's path");
  }
  if (workspace.agentMarker) refuseStrangers(workspace, folder);
  makeRoot(root);
  const real = realPath(folder);
  const names = readNames(root);
  const repository = {
    name: repositoryName(names, name),
    path: mainPathOf(root, real, gitPlaceOf(real)),
  };
  const otherOwner = otherOwnerOf(workspace, repository);
  if (otherOwner !== undefined) {
    throw failure(
      `the mailbox ${repository.name} belongs to ${otherOwner}`,
      `choose another name, or first rename that one with "coord init --as"`,
    );
  }
  const key = repositoryKey(repository.path);
  const isThis = (path?: string): boolean => path !== undefined && repositoryKey(path) === key;
  const others = names.all.filter((other) => other !== repository.name);
  const former = others.find((other) => isThis(originPath(root, other)));
  if (former !== undefined) refuseOthersMailbox(workspace, { folder: here }, former);
  const oldName = former ?? probableMailbox(workspace, { folder: real });
  const joinsHold = holdLists(workspace, [oldName]) && !holdLists(workspace, [repository.name]);
  if (joinsHold) await addToHold(workspace, repository.name);
  const branch = former && readBranches(workspace.state).get(former);
  if (branch) await writeBranch(workspace, repository.name, branch);
  nameFolder(real, repository.name);
  revive(root, repository.name);
  claimMailbox(workspace, repository, true);
  if (former !== undefined) removeOrigin(root, former);
  changeMachine(workspace, ({ checkouts, renamed }) => {
    for (const other of others) if (isThis(checkouts.get(other))) checkouts.delete(other);
    if (former !== undefined) renamed.set(former, repository.name);
  });
  recordDone(workspace, `it is called ${repository.name}`, [{
    event: "named",
    from: former,
    to: repository.name,
  }]);
  return { ...repository, former, joinsHold };
}

/**
 * Checks and trims a mailbox's description, which tells askers what the repository knows. An empty
 * one removes it.
 */
export function aboutLine(typed: string): string {
  const line = typed.trim();
  if (/[\r\n]/.test(line) || line.length > 4 * LONGEST_ABOUT || [...line].length > LONGEST_ABOUT) {
    throw usageError(
      `the description is not one line of up to ${LONGEST_ABOUT} characters`,
      "shorten it",
    );
  }
  return line;
}

/**
 * Stores a folder's mailbox name where `git status` does not see it. The path must hold no symbolic
 * link.
 */
function nameFolder(folder: string, name: string): void {
  const place = gitPlaceOf(folder);
  if (place !== undefined) {
    // A name belongs to one folder only. Dropping its other entries removes those of folders that
    // have moved.
    const others = Object.entries(readFolderNames(place.gitDir)).filter(([, given]) =>
      given !== name
    );
    const names = Object.fromEntries([...others, [pathInCheckout(folder, place), name]]);
    replaceFile(namesPath(place.gitDir), `${JSON.stringify(names, null, 2)}\n`);
    if (folder === place.top) return;
    const exclude = `${place.gitDir}/info/exclude`;
    makeFolder(parentOf(exclude));
    if (!readTextIfPresent(exclude)?.split("\n").includes(NAME_FILE)) {
      appendLines(exclude, [NAME_FILE]);
    }
  }
  replaceFile(`${folder}/${NAME_FILE}`, `${name}\n`);
}
