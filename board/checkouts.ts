import { causeOf } from "../core/errors.ts";
import { statIfPresent } from "../core/files.ts";
import { realPath } from "../core/paths.ts";
import { findRepository, type Repository, rivalOf } from "../mailbox/identity.ts";
import { isReserved, nameLookup } from "../mailbox/names.ts";
import { originPath } from "../mailbox/root.ts";
import type { Scan, Skipped } from "../mailbox/scan.ts";

export interface Checkout {
  name: string;
  /** Absent when a mailbox's `.origin` holds no path. */
  path?: string;
  /** Another checkout of this name, to which the mailbox's figures belong. */
  namesake?: string;
}

/** The repositories in a folder, or the folder itself when it is one. */
function repositoriesIn(folder: string): Repository[] {
  const isTop = (path: string): boolean => statIfPresent(`${path}/.git`) !== undefined;
  const children = [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`).sort();
  const tops = children.filter((path) => {
    try {
      return isTop(path);
    } catch {
      // A folder that cannot be entered, such as lost+found.
      return false;
    }
  });
  return (tops.length === 0 && isTop(folder) ? [folder] : tops).flatMap((path) =>
    findRepository(path) ?? []
  );
}

/** Every claimed mailbox's checkout, and those in the `repos` folders. A worktree adds no row. */
export function findCheckouts({ root, mailboxes }: Scan, repos: string[]): [Checkout[], Skipped[]] {
  const onDisk = nameLookup(mailboxes.map(({ name }) => name));
  const checkouts: Checkout[] = mailboxes.filter(({ claimed, unreadable }) => claimed || unreadable)
    .map(({ name }) => ({ name, path: originPath(root, name) }));
  const skipped: Skipped[] = [];
  for (const folder of repos) {
    try {
      for (const found of repositoriesIn(folder).filter(({ name }) => !isReserved(name))) {
        const { path } = found;
        const name = onDisk(found.name) ?? found.name;
        const first = checkouts.find((checkout) => checkout.name === name);
        if (checkouts.some((known) => known.path && realPath(known.path) === path)) continue;
        if (first === undefined) checkouts.push({ name, path });
        else if (first.path === originPath(root, name) && !rivalOf(root, { name, path })) {
          first.path = path;
        } else checkouts.push({ name, path, namesake: first.path });
      }
    } catch (error) {
      skipped.push({ path: folder, reason: `it cannot be read: ${causeOf(error)}` });
    }
  }
  return [checkouts, skipped];
}
