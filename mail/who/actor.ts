import { type Complaint, usageError } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { shortened } from "../../core/words.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import { type MailboxNames, nameFault } from "../../mailbox/names.ts";
import { whereIs } from "../../mailbox/presence.ts";
import { findRepository, otherOwnerOf, type Repository } from "../../mailbox/repository.ts";
import { readNames } from "../../mailbox/root.ts";
import type { Site } from "../../mailbox/sync/machines.ts";
import { recognise } from "./other_names.ts";

/** Who a command acts for: a mailbox given by name, or the repository that contains a folder. */
export type Actor = { mailbox: string; folder?: string } | { folder: string };

/** An actor, resolved to its mailbox. */
export interface Acting {
  mailbox: string;
  /** Absent when the actor gave a name. */
  repository?: Repository;
  /** The path of another repository that has the same name, and that owns the mailbox. */
  otherOwner?: string;
  /**
   * Present if the repository's real mailbox may have another name, as after a rename on another
   * machine.
   */
  doubt?: Complaint;
}

/**
 * A typed name as it is spelled on disk, or would be. It throws if no mailbox can have that name.
 */
export function mailboxName(names: MailboxNames, typed: string): string {
  if (names.find(typed) === HUMAN) return HUMAN;
  const fault = nameFault(typed);
  if (fault) {
    throw usageError(`"${shortened(typed, 80)}" cannot be a mailbox: ${fault}`, "use another name");
  }
  return names.find(typed) ?? typed.normalize();
}

/** Like `mailboxName`, but it also refuses the person's mailbox. */
export function repositoryName(names: MailboxNames, typed: string): string {
  const name = mailboxName(names, typed);
  if (name !== HUMAN) return name;
  throw usageError(`"${typed}" is the person, and no repository's mailbox`, "use another name");
}

/**
 * Whether the actor has already claimed its mailbox. A claim by the older shell scripts may hold no
 * path, and counts too.
 */
export function hasItsMailbox(site: Site, { mailbox, repository, otherOwner }: Acting): boolean {
  if (repository === undefined) return true;
  if (otherOwner !== undefined || !exists(`${site.root}/${mailbox}/.origin`)) return false;
  const where = whereIs(site, mailbox);
  return where === undefined || where.presence === "present";
}

/** The mailbox of the repository that holds a folder; undefined outside one. */
export function actingIn(site: Site, folder: string, names?: MailboxNames): Acting | undefined {
  const found = findRepository(site.root, folder);
  if (found === undefined) return undefined;
  names ??= readNames(site.root);
  const { repository, doubt } = recognise(site, names, {
    ...found,
    name: repositoryName(names, found.name),
  });
  return {
    mailbox: repository.name,
    repository,
    otherOwner: otherOwnerOf(site, repository),
    doubt,
  };
}
