import { replaceFile } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { makeFolder, removeIfPresent, statIfPresent } from "../../core/files.ts";
import { hasLeft } from "../presence.ts";
import { otherOwnerOf, type Repository } from "../repository.ts";
import { readRetirement, retiredError, type Retirement, retirementPath } from "../retirement.ts";
import { hasOrigin, originPath } from "../root.ts";

/** Gives a mailbox to a repository, unless another has it. Returns that other's path. */
export function setOrigin(root: string, repository: Repository): string | undefined {
  const { name, path } = repository;
  if (readRetirement(root, name)) throw retiredError(root, name);
  const origin = originPath(root, name);
  const otherOwner = origin === path ? undefined : otherOwnerOf(root, repository);
  if (otherOwner !== undefined) return otherOwner;
  makeInbox(root, name);
  if (origin === path) return undefined;
  const hasMoved = origin !== undefined && hasLeft(origin);
  // An .origin that holds something else than a path is the shell engine's, and stays.
  const isEmpty = statIfPresent(`${root}/${name}/.origin`)?.size === 0;
  if (!hasOrigin(root, name) || hasMoved || isEmpty) {
    replaceFile(`${root}/${name}/.origin`, `${path}\n`);
  }
  return undefined;
}

export function makeRoot(root: string): void {
  makeFolder(root, 0o700);
}

/** Gives a mailbox its inbox, without claiming it. Returns that folder. */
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

export function revive(root: string, mailbox: string): void {
  const path = retirementPath(root, mailbox);
  attempt(`remove ${path}`, () => removeIfPresent(path));
}

export function setAbout(root: string, mailbox: string, about: string): void {
  replaceFile(`${root}/${mailbox}/.about`, `${about}\n`);
}
