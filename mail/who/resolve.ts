import { type CoordError, failure, usageError } from "../../core/errors.ts";
import { someOf } from "../../core/words.ts";
import { bareReference, findMessages } from "../../mailbox/find.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, isBroadcast } from "../../mailbox/kinds.ts";
import { type Message, relativePath, roleOf } from "../../mailbox/message.ts";
import { type HeldMessage, readUndelivered } from "../../mailbox/outbox.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { statusesOf } from "../../questions/from_history.ts";
import { statusOfHeld } from "../../questions/status.ts";
import { isOpen, type Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import { endingClause, howItEnded } from "../../questions/wording.ts";
import { readLog } from "../../workspace/state/read_log.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "./actor.ts";
import { identifyOwner, isSender, probableMailbox, projectAt } from "./identify.ts";
import { isPersonPresent } from "./rights.ts";

export function idPrefix(reference: string): string {
  if (reference.trim() === "") throw usageError("the id is empty", `"coord digest" shows ids`);
  return bareReference(reference).toLowerCase().replace(/\.md$/, "");
}

export function ambiguousDraft(reference: string, ids: string[]): CoordError {
  return usageError(`"${reference}" fits several drafts`, `give one of ${someOf(ids, 5)}`);
}

/**
 * For each reference, the held message that it names, if any. If a prefix also fits delivered mail,
 * the delivered mail wins.
 */
export function heldMeantByEach(
  { root, clock }: Workspace,
  references: string[],
): (HeldMessage | undefined)[] {
  const now = clock();
  const all = listMailboxes(root).flatMap((mailbox) => readUndelivered(root, mailbox, now));
  return references.map((reference) => {
    const prefix = idPrefix(reference);
    const fitting = all.filter(({ id }) => id.startsWith(prefix));
    if (fitting.length === 0 || fitting[0].id === prefix) return fitting[0];
    if (findMessages(root, [reference], { now })[0]) return undefined;
    if (fitting.length > 1) throw ambiguousDraft(reference, fitting.map(({ id }) => id));
    return fitting[0];
  });
}

/** The held message that a reference means, if there is one. */
export function heldMeantBy(workspace: Workspace, reference: string): HeldMessage | undefined {
  return heldMeantByEach(workspace, [reference])[0];
}

function notMail(held: HeldMessage): CoordError {
  return held.ending
    ? failure(`${held.id} was ${howItEnded(statusOfHeld(held))}`, `it is kept in ${held.path}`)
    : usageError(
      `${held.id} is held for a person, and is not mail yet`,
      `for its sender, "coord drafts show ${held.id}" shows it, and "coord retract ${held.id}" takes it back`,
    );
}

/** For a draft's id, the message that the log says the draft was about. */
function messageOfDraft(workspace: Workspace, reference: string): Message {
  const { root, clock } = workspace;
  const held = heldMeantBy(workspace, reference);
  if (held) throw notMail(held);
  const prefix = idPrefix(reference);
  const drafts = new Map(
    readLog(workspace).entries.flatMap(({ draft, delivered, message = delivered }) =>
      draft?.startsWith(prefix) && message ? [[draft, message]] : []
    ),
  );
  if (drafts.size > 1) throw ambiguousDraft(reference, [...drafts.keys()]);
  const [original] = findMessages(root, [...drafts.values()], { now: clock() });
  if (original) return original;
  throw usageError(
    `no message has the id or file name "${reference}"`,
    `"coord inbox" and "coord digest" show ids`,
  );
}

/**
 * Finds the message for each reference. A reference is an id, a prefix of one, a file name, a path,
 * or a draft's id.
 */
export function resolveEach(workspace: Workspace, references: string[], actor?: Actor): Message[] {
  references.forEach(idPrefix);
  const names = requireRoot(workspace);
  const prefer = actor && probableMailbox(workspace, actor);
  return findMessages(workspace.root, references, { now: workspace.clock(), prefer, names })
    .map((message, i) => message ?? messageOfDraft(workspace, references[i]));
}

/** Like `resolveEach`, without duplicates. */
export function resolveMessages(
  workspace: Workspace,
  references: string[],
  actor?: Actor,
): Message[] {
  const found = resolveEach(workspace, references, actor);
  return [...new Map(found.map((message) => [relativePath(message), message])).values()];
}

export function resolveMessage(workspace: Workspace, reference: string, actor?: Actor): Message {
  return resolveMessages(workspace, [reference], actor)[0];
}

/** Throws unless the actor is the addressee of every message. */
export function requireOwnerOfAll(workspace: Workspace, actor: Actor, messages: Message[]): void {
  for (const [first] of Map.groupBy(messages, ({ mailbox }) => mailbox).values()) {
    identifyOwner(workspace, actor, first);
  }
}

/**
 * Like `resolveMessages`, but it refuses broadcasts. With an actor, the messages must be addressed
 * to it; without one, they may be anybody's.
 */
export function resolveAddressed(
  workspace: Workspace,
  references: string[],
  actor?: Actor,
): Message[] {
  const messages = resolveMessages(workspace, references, actor);
  const broadcast = messages.find(isBroadcast);
  if (broadcast) {
    throw usageError(
      `${messageId(broadcast)} is a broadcast`,
      "give a message that is addressed to a mailbox",
    );
  }
  if (actor) requireOwnerOfAll(workspace, actor, messages);
  return messages;
}

/**
 * The open thread that a request or a follow-up belongs to. If there is none, it throws with this
 * remedy.
 */
export function openThreadMeantBy(threads: Threads, named: Message, remedy: string): Thread {
  const thread = threads.meantBy(named);
  if (thread && isOpen(thread)) return thread;
  throw thread
    ? usageError(
      `${messageId(thread.request)} was handled already${
        endingClause(threads.statusOf(thread.request))
      }`,
      remedy,
    )
    : usageError(`${messageId(named)} is no question`, remedy);
}

/**
 * Returns the message, or throws if it is a sync tool's conflict copy: acting on the copy would
 * leave the original unchanged.
 */
export function notACopy(message: Message): Message {
  if (message.copyOf === undefined) return message;
  const original = messageId({ mailbox: message.mailbox, file: message.copyOf });
  throw usageError(
    `${messageId(message)} is a sync tool's conflict copy`,
    `use ${original} instead`,
  );
}

/**
 * The mailbox that a person at a terminal acts as, when the named messages tell that better than
 * the current folder does: the person is in no repository, or the mail is addressed to them. With
 * `mayFollowUp`, a person in the sender's repository still acts as the sender.
 */
export function impliedHolder(
  workspace: Workspace,
  actor: Actor,
  references: string[],
  mayFollowUp?: boolean,
): string | undefined {
  if ("mailbox" in actor || !isPersonPresent(workspace) || references.length === 0) {
    return undefined;
  }
  const messages = resolveMessages(workspace, references, actor);
  const [{ mailbox }] = messages;
  if (messages.some((one) => one.mailbox !== mailbox || isBroadcast(one))) return undefined;
  const here = projectAt(workspace, actor.folder);
  // A person who replies to their own answer is correcting it, so they act as the mailbox that sent
  // it.
  const confirmation = mayFollowUp && roleOf(messages[0]).match(/answer|interim/) &&
    statusesOf(workspace, messages)[0].confirmation;
  if (confirmation && (here === undefined || confirmation.from === HUMAN)) return confirmation.from;
  if (mayFollowUp && here?.mailbox !== mailbox && isSender(workspace, HUMAN, messages[0])) {
    return HUMAN;
  }
  if (here === undefined) return mailbox;
  const isFollowingUp = mayFollowUp && isSender(workspace, here.mailbox, messages[0]);
  return mailbox === HUMAN && !isFollowingUp ? mailbox : undefined;
}
