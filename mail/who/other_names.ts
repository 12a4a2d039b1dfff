// Finds the mailbox of a checkout whose folder has another name: because the checkout is mounted
// into a container, or because the mailbox was renamed on another machine.

import type { Complaint } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { baseName } from "../../core/paths.ts";
import { gitPlaceOf, nearestNamed } from "../../mailbox/folder_names.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import type { Repository } from "../../mailbox/repository.ts";
import { originPath } from "../../mailbox/root.ts";
import { readMachines, renameOf, type Site } from "../../mailbox/sync/machines.ts";
import { mountedFrom } from "../../mailbox/sync/mounts.ts";

/**
 * A repository. If `doubt` is set, it must not claim the mailbox of its name until a person says
 * so.
 */
export interface Recognised {
  repository: Repository;
  doubt?: Complaint;
}

/**
 * The name if it is harmless, and otherwise "NAME". Hooks speak to a model with the system's
 * authority, and any agent can choose a folder's name.
 */
export function plainName(mailbox: string): string {
  return /^\w[\w.-]{0,39}$/.test(mailbox) ? mailbox : "NAME";
}

function renamed({ root, machine }: Site, { name }: Repository): Complaint | undefined {
  const rename = renameOf(root, name);
  if (rename === undefined || rename.on === machine) return undefined;
  return {
    problem: `this repository's mailbox was renamed on ${rename.on}`,
    remedy: `run "coord init --as ${plainName(rename.to)}" in this checkout too`,
  };
}

function mounted(
  root: string,
  names: MailboxNames,
  repository: Repository,
): Recognised | undefined {
  const { name, path } = repository;
  const source = name === baseName(path) ? mountedFrom(path) : undefined;
  if (source === undefined || baseName(source) === name || nearestNamed(path, gitPlaceOf(path))) {
    return undefined;
  }
  const machines = readMachines(root);
  const [own, second] = names.all.filter((mailbox) =>
    [originPath(root, mailbox), ...machines.map(({ checkouts }) => checkouts.get(mailbox))]
      .some((one) => one?.endsWith(source))
  );
  if (own && !second) return { repository: { name: own, path } };
  const problem = `this checkout is mounted at ${path}, which may not be the name of its mailbox`;
  return { repository, doubt: { problem, remedy: `name that with "coord init --as NAME"` } };
}

/**
 * Corrects the name of a repository that has no claimed mailbox. If it is a mount of a claimed
 * checkout, it takes that checkout's mailbox.
 */
export function recognise(site: Site, names: MailboxNames, repository: Repository): Recognised {
  if (exists(`${site.root}/${repository.name}/.origin`)) return { repository };
  return mounted(site.root, names, repository) ?? { repository, doubt: renamed(site, repository) };
}
