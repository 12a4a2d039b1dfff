import { replaceFile } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { makeFolder, removeIfPresent, statIfPresent } from "../../core/files.ts";
import { isRemoved, whereIs } from "../presence.ts";
import type { Repository } from "../repository.ts";
import { type Retirement, retirementPath } from "../retirement.ts";
import { hasOrigin, originPath } from "../root.ts";
import type { Site } from "../sync/machines.ts";
import { isSharedRoot } from "../sync/sharing.ts";

/**
 * Claims a mailbox for a repository. An existing claim is replaced only if its checkout is known to
 * be gone, or if `hasMoved` says so and no other machine shares the root.
 */
export function setOrigin(site: Site, { name, path }: Repository, hasMoved?: boolean): void {
  const { root } = site;
  const origin = originPath(root, name);
  makeInbox(root, name);
  if (origin === path) return;
  const where = whereIs(site, name);
  const isFree = origin !== undefined && where?.path === origin &&
    (where.presence === "gone" || hasMoved && isRemoved(origin) && !isSharedRoot(root));
  // An `.origin` that holds something other than a path is the older scripts', and is kept. Only an
  // empty one is replaced.
  const isEmpty = statIfPresent(`${root}/${name}/.origin`)?.size === 0;
  if (!hasOrigin(root, name) || isFree || isEmpty) {
    replaceFile(`${root}/${name}/.origin`, `${path}\n`);
  }
}

export function makeRoot(root: string): void {
  makeFolder(root, 0o700);
}

/** Creates a mailbox's inbox without claiming the mailbox, and returns its path. */
export function makeInbox(root: string, mailbox: string): string {
  const inbox = `${root}/${mailbox}/inbox`;
  makeFolder(inbox);
  return inbox;
}

export function removeOrigin(root: string, mailbox: string): void {
  const path = `${root}/${mailbox}/.origin`;
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

export function markRetired(root: string, mailbox: string, { successor = "" }: Retirement): void {
  replaceFile(retirementPath(root, mailbox), `${successor}\n`);
  removeOrigin(root, mailbox);
}

/** Undoes a mailbox's retirement. */
export function revive(root: string, mailbox: string): void {
  const path = retirementPath(root, mailbox);
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

export function setAbout(root: string, mailbox: string, about: string): void {
  replaceFile(`${root}/${mailbox}/.about`, `${about}\n`);
}
