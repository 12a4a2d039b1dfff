import { causeOf } from "../../core/errors.ts";
import { gitDirAt } from "../../mailbox/git.ts";
import { isReserved } from "../../mailbox/names.ts";
import { whereIs } from "../../mailbox/presence.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import {
  findRepository,
  otherOwnerOf,
  type Repository,
  repositoryKey,
} from "../../mailbox/repository.ts";
import { namesOf } from "../../mailbox/scan.ts";
import type { Scan } from "../../questions/from_inboxes.ts";
import { isRepositoryTop } from "../mailboxes/repositories_under.ts";

export interface Checkout {
  name: string;
  /** Absent when a mailbox's `.origin` holds no path. */
  path?: string;
  /** The machine that has the checkout, if it is not this one. */
  machine?: string;
  /** Another checkout of this name, to which the mailbox's figures belong. */
  otherOwner?: string;
}

/** The repositories in a folder, or the folder itself when it is one. */
function repositoriesIn(root: string, folder: string): Repository[] {
  const tops = [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`).sort()
    .filter(isRepositoryTop);
  return (tops.length === 0 && isRepositoryTop(folder) ? [folder] : tops).flatMap((path) =>
    findRepository(root, path) ?? []
  );
}

/** Every claimed mailbox's checkout, and those in the `repos` folders. A worktree adds no row. */
export function findCheckouts(
  mail: Scan,
  repos: string[],
  machine?: string,
): [Checkout[], Skipped[]] {
  const { root, mailboxes } = mail;
  const names = namesOf(mail);
  const checkouts: Checkout[] = mailboxes.filter(({ claimed, unreadable }) => claimed || unreadable)
    .map(({ name, origin, machine }) => ({ name, path: origin, machine }));
  const listed = new Set(checkouts.flatMap(({ path }) => path ? [repositoryKey(path)] : []));
  const byName = new Map(checkouts.map((checkout) => [checkout.name, checkout]));
  const skipped: Skipped[] = [];
  for (const folder of repos) {
    try {
      // With `git init --separate-git-dir`, a worktree resolves to the git dir and not to the main
      // checkout. Sorting puts the main checkout first, so that it gets the row.
      const inFolder = repositoriesIn(root, folder).filter(({ name }) => !isReserved(name))
        .sort((a, b) => Number(gitDirAt(a.path) === a.path) - Number(gitDirAt(b.path) === b.path));
      for (const found of inFolder) {
        const { path } = found;
        const name = names.find(found.name) ?? found.name;
        const first = byName.get(name);
        if (listed.has(repositoryKey(path))) continue;
        listed.add(repositoryKey(path));
        if (first === undefined) {
          const checkout = { name, path };
          checkouts.push(checkout);
          byName.set(name, checkout);
        } else if (
          first.path === whereIs({ root, machine }, name)?.path &&
          !otherOwnerOf({ root, machine }, { name, path })
        ) {
          Object.assign(first, { path, machine: undefined });
        } else checkouts.push({ name, path, otherOwner: first.path });
      }
    } catch (error) {
      skipped.push({ path: folder, reason: `it cannot be read: ${causeOf(error)}` });
    }
  }
  return [checkouts, skipped];
}
