// Resolves an actor to its mailbox, and checks that it may touch the mail in question.
import { type Complaint, CoordError, usageError } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { nearestOf } from "../../core/nearest.ts";
import { realPath } from "../../core/paths.ts";
import { gitPlaceOf, nearestNamed } from "../../mailbox/folder_names.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, HUMAN_ADDRESS, isForPerson, mailboxTitle } from "../../mailbox/kinds.ts";
import { isPending, type Message } from "../../mailbox/message.ts";
import type { MailboxNames } from "../../mailbox/names.ts";
import { whereIs } from "../../mailbox/presence.ts";
import { nameClash } from "../../mailbox/repository.ts";
import { livingSuccessor, readRetirement, retiredError } from "../../mailbox/retirement.ts";
import { readNames } from "../../mailbox/root.ts";
import { isSharedRoot } from "../../mailbox/sync/sharing.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import { type Acting, actingIn, type Actor, mailboxName } from "./actor.ts";
import { plainName } from "./other_names.ts";
import { isPersonPresent, refuseAgents, requirePerson } from "./rights.ts";

export interface ActingOptions {
  /** Whether to accept a name that has no mailbox yet, as a new sender's has not. */
  mayBeNew?: boolean;
  /**
   * The use case sends or moves mail. Then any doubt about the mailbox is an error, and not a
   * warning.
   */
  changesMail?: boolean;
  /** The mailbox that the user probably meant, which an error can suggest. */
  likely?: string;
}

function lookItUp(guess?: string): { remedy: string } {
  return {
    remedy: guess ? `did you mean ${guess}?` : `"coord mailbox list" shows those that there are`,
  };
}

/**
 * Like `mailboxName`, but it throws if the mailbox does not exist, and suggests the nearest name.
 */
export function existingMailbox(
  names: MailboxNames,
  typed: string,
  otherwise: (guess?: string) => Omit<Complaint, "problem"> = lookItUp,
): string {
  const name = mailboxName(names, typed);
  if (names.find(name) !== undefined) return name;
  const { remedy, input } = otherwise(
    /^@?(human|user|person|operator|me)$/i.test(name) ? HUMAN_ADDRESS : nearestOf(names.all)(name),
  );
  throw usageError(`there is no mailbox "${typed}"`, remedy, input);
}

/**
 * Whether the "repository" is only the user's home folder, which some people keep in git for their
 * dotfiles.
 */
export function isHome({ home }: Workspace, { repository }: Acting): boolean {
  const { path } = repository!;
  return home !== undefined && path === realPath(home) && !nearestNamed(path, gitPlaceOf(path));
}

/** The repository that contains a folder. A home folder that is kept in git does not count. */
export function projectAt(
  workspace: Workspace,
  folder: string,
  names?: MailboxNames,
): Acting | undefined {
  const here = actingIn(workspace, folder, names);
  return here && !isHome(workspace, here) ? here : undefined;
}

/** The repository that the calling agent works in; undefined if the caller is no agent. */
export function agentsRepository(
  workspace: Workspace,
  folder: string | undefined,
): Acting | undefined {
  return workspace.agentMarker && folder ? projectAt(workspace, folder) : undefined;
}

/** Whether a mailbox is a repository's own, or that of one of its packages. */
export function belongsTo(workspace: Workspace, here: Acting, mailbox: string): boolean {
  if (here.mailbox === mailbox) return !here.otherOwner && !here.doubt;
  const gitDirOf = (path?: string): string | undefined =>
    path && exists(path) ? gitPlaceOf(realPath(path))?.gitDir : undefined;
  const gitDir = gitDirOf(here.repository!.path);
  return gitDir !== undefined && gitDir === gitDirOf(whereIs(workspace, mailbox)?.path);
}

/** Throws if an agent would act as a mailbox that does not belong to its own repository. */
export function refuseOthersMailbox(
  workspace: Workspace,
  { folder }: { folder?: string },
  mailbox: string,
): void {
  const here = agentsRepository(workspace, folder);
  if (here === undefined || belongsTo(workspace, here, mailbox)) return;
  throw usageError(
    `this agent works in ${here.repository!.path}, and may not act as ${mailbox}`,
    `leave that to the agent of ${mailbox}, or to the person`,
  );
}

/**
 * The mailbox that an actor acts as. It throws if there is none, or if the actor may not use it.
 */
export function identify(workspace: Workspace, actor: Actor, options: ActingOptions = {}): Acting {
  const { mayBeNew, changesMail, likely } = options;
  const names = requireRoot(workspace);
  if ("mailbox" in actor) {
    if (changesMail && names.find(actor.mailbox) === HUMAN) {
      refuseAgents(workspace, "as the person");
    }
    if (changesMail) refuseOthersMailbox(workspace, actor, mailboxName(names, actor.mailbox));
    if (mayBeNew) return { mailbox: mailboxName(names, actor.mailbox) };
    const advice = (guess?: string): { remedy: string } => ({
      remedy: `${guess ? `did you mean ${guess}? If not, ` : ""}` +
        `"coord init" in a repository creates its mailbox`,
    });
    return { mailbox: existingMailbox(names, actor.mailbox, advice) };
  }
  const acting = actingIn(workspace, actor.folder, names);
  if (acting === undefined) {
    throw usageError(
      `${actor.folder} is in no git repository, so it has no mailbox`,
      "run this in a repository",
      likely === HUMAN ? undefined : { name: "actor", value: likely },
    );
  }
  if (isHome(workspace, acting)) {
    const error = usageError(
      `${actor.folder} is in no repository but your home folder, whose name is ${acting.mailbox}`,
      `start in a project, or give the home a mailbox with "coord init --as NAME"`,
    );
    if (changesMail) throw error;
    workspace.warn(error);
  }
  const objection = acting.otherOwner === undefined
    ? acting.doubt
    : nameClash(acting.repository!, acting.otherOwner);
  if (objection) {
    const error = new CoordError({ kind: "usage", ...objection });
    if (changesMail) throw error;
    workspace.warn(error);
  }
  return acting;
}

/** The actor's mailbox, or undefined if it cannot be found. For callers that can do without it. */
export function probableMailbox(workspace: Workspace, actor: Actor): string | undefined {
  try {
    return "mailbox" in actor ? actor.mailbox : actingIn(workspace, actor.folder)?.mailbox;
  } catch {
    return undefined;
  }
}

/** Like `identify`, for an actor who must be the addressee of this message. */
export function identifyOwner(
  workspace: Workspace,
  actor: Actor,
  message: Message,
): Acting {
  const acting = identify(workspace, actor, { changesMail: true, likely: message.mailbox });
  requireOwner(workspace, acting, message);
  return acting;
}

/** Whether a mailbox sent a message, or is the successor of a retired mailbox that did. */
export function isSender(
  { root }: Workspace,
  mailbox: string | undefined,
  message: Message,
  names: MailboxNames = readNames(root),
): boolean {
  const sender = names.find(message.header.from);
  return names.same(message.header.from, mailbox) ||
    (sender !== undefined && names.same(livingSuccessor(root, sender), mailbox));
}

export function requireOwner(workspace: Workspace, { mailbox }: Acting, message: Message): void {
  if (message.mailbox === mailbox) return;
  const id = messageId(message);
  // A sender is not advised to act as the addressee, since that would clear the addressee's debt
  // unnoticed.
  if (isSender(workspace, mailbox, message)) {
    throw usageError(
      `${id} is ${mailboxTitle(mailbox)}'s own message to ${mailboxTitle(message.mailbox)}`,
      isPending(message)
        ? `"coord retract ${id}" takes it back`
        : `to ask again, run "coord send --reply-to ${id} --reply-expected" with your message`,
    );
  }
  if (isForPerson(message)) {
    throw usageError(
      `${id} is addressed to the person, not ${mailbox}`,
      `they see it in "coord triage"`,
    );
  }
  const problem = `${id} is addressed to ${message.mailbox}, not ${mailboxTitle(mailbox)}`;
  throw workspace.agentMarker
    ? usageError(problem, `leave it to the agent of ${message.mailbox}`)
    : usageError(problem, "run this in that repository", { name: "actor", value: message.mailbox });
}

/**
 * Like `identify`, for an actor who is about to send. A retired mailbox is refused, since no answer
 * could reach it.
 */
export function identifySender(workspace: Workspace, actor: Actor, likely?: string): Acting {
  const acting = identify(workspace, actor, { mayBeNew: true, changesMail: true, likely });
  if (acting.mailbox === HUMAN) requirePerson(workspace, "as the person");
  refuseRetired(workspace, acting.mailbox);
  return acting;
}

/**
 * The error for a repository whose mailbox is retired. In a shared root, another machine may have
 * renamed it, so the remedy offers the successor's name.
 */
function retiredHere({ root }: Workspace, mailbox: string): CoordError {
  const successor = isSharedRoot(root) && livingSuccessor(root, mailbox);
  return successor
    ? usageError(
      `the mailbox ${mailbox} is retired, and has a successor`,
      `if that is this repository's new name, run "coord init --as ${plainName(successor)}" here`,
    )
    : retiredError(root, mailbox);
}

export function refuseRetired(workspace: Workspace, mailbox: string): void {
  if (readRetirement(workspace.root, mailbox)) throw retiredHere(workspace, mailbox);
}

/**
 * Whether the caller may read a held message. The person and the sender's agent may. A script that
 * cannot be recognised as an agent may too, unless it runs in the addressee's repository.
 */
export function maySeeHeld(
  workspace: Workspace,
  { folder }: Actor,
  { from, to }: { from: string; to?: string },
): boolean {
  if (isPersonPresent(workspace) || (workspace.isAtKeyboard && !workspace.agentMarker)) return true;
  const here = folder ? actingIn(workspace, folder) : undefined;
  if (here && belongsTo(workspace, here, from)) return true;
  return workspace.agentMarker === undefined && !(here && here.mailbox === to);
}
