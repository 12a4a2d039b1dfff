import { failureAfter, usageError } from "../../core/errors.ts";
import { forwardedName } from "../../mailbox/forwards.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, mailboxTitle } from "../../mailbox/kinds.ts";
import { isOrder, isPending, type Message } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { MACHINES } from "../../mailbox/sync/sharing.ts";
import type { Reading } from "../../questions/from_history.ts";
import { hasApproval } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { addresseeOf, warnIfUnattended } from "../send/addressee.ts";
import { mustHold } from "../send/hold.ts";
import { type Letter, post, renderLetter, replyKeys } from "../send/letter.ts";
import type { Actor } from "../who/actor.ts";
import { askAboutThreads, type Attended, canAsk } from "../who/consent.ts";
import { existingMailbox, isSender } from "../who/identify.ts";
import { notACopy, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents, requirePerson } from "../who/rights.ts";
import { endedError, type LockedMail, lockThreads } from "./lock_threads.ts";
import { type Forwarded, passOn } from "./pass_on.ts";

/**
 * Refuses if a folder cannot be read, since it may hold the copy that an interrupted forward has
 * made.
 */
export function requireNoGap({ gaps }: Reading): void {
  const gap = gaps.filter(({ path }) => !path.startsWith(`${MACHINES}/`))
    .find(({ path }) => !path.endsWith(".md") || path.endsWith("-forwarded.md"));
  if (gap) {
    throw new GapError({ ...gap, path: `cannot rule out an earlier forward to ${gap.path}` });
  }
}

/**
 * The person's note, as a follow-up of the forwarded copy. It is rendered here so that a bad note
 * is refused before anything moves.
 */
function noteOn(workspace: Workspace, original: Message, to: string, body: string): Letter {
  if (original.mailbox === HUMAN) requirePerson(workspace, "as the person");
  const inReplyTo = messageId({ mailbox: to, file: forwardedName(original) });
  const inPerson = canAsk(workspace);
  const note = {
    ...replyKeys(original),
    from: original.mailbox,
    to,
    body,
    replyExpected: false,
    inReplyTo,
    followUp: true,
    inPerson,
  };
  renderLetter(workspace.root, note, 0);
  return note;
}

function refuseAddressee(workspace: Workspace, original: Message, to: string): void {
  const id = messageId(original);
  if (to === original.mailbox) {
    throw usageError(`${id} is in ${to} already`, "name another mailbox");
  }
  if (isSender(workspace, to, original)) {
    throw usageError(`${id} came from ${to}`, "reply to it instead");
  }
  if (isOrder(original) && to === HUMAN) {
    throw usageError("the person takes no orders", "name a repository");
  }
}

export interface ForwardRequest {
  reference: string;
  to: string;
  note?: string;
  /**
   * What the drafting agent found. It is sent along as a follow-up, but only if a person has seen
   * it.
   */
  findings?: { author: string; body: string };
}

/** For a follow-up, its request. Any other message is forwarded itself. */
function toForward(threads: Threads, named: Message): Message {
  const { message } = threads.statusOf(named);
  return threads.isFollowUp(message) && threads.meantBy(message)?.request || message;
}

/**
 * The letters that go along with a forward. A person at a terminal is shown each, and must say yes.
 */
async function lettersFor(
  workspace: Attended,
  mail: LockedMail,
  { original, to }: { original: Message; to: string },
  { note, findings }: ForwardRequest,
): Promise<Letter[]> {
  const letters = note?.trim() ? [noteOn(workspace, original, to, note)] : [];
  if (!canAsk(workspace)) {
    if (findings) {
      workspace.warn({
        problem: "its drafter's findings stay behind, since nobody has seen them",
        remedy: "",
      });
    }
    return letters;
  }
  if (findings) {
    const letter = noteOn(workspace, original, to, findings.body);
    letters.unshift({ ...letter, inPerson: false, notes: { "drafted-by": findings.author } });
  }
  for (const letter of letters) {
    await askAboutThreads(workspace, mail, [original], [{ act: "send", letter }]);
    letter.shown = recordOfShown(workspace.root, [original]);
  }
  return letters;
}

/** Moves a request to another mailbox. Its sender, text, age and follow-ups go with it. */
export async function forward(
  workspace: Attended,
  actor: Actor | undefined,
  request: ForwardRequest,
): Promise<Forwarded> {
  refuseAgents(workspace, "forward");
  const [named] = resolveAddressed(workspace, [request.reference], actor).map(notACopy);
  // The addressee must exist already. A forward often corrects a mistyped name, and should not
  // create a second one.
  const to = addresseeOf(workspace, existingMailbox(readNames(workspace.root), request.to));
  using mail = await lockThreads(workspace, [named]);
  const original = toForward(mail.threads, named);
  const id = messageId(original);
  const earlier = mail.finished.get(id)?.copy;
  if (earlier) return { original, copy: earlier, wasDelivered: true };
  refuseAddressee(workspace, original, to);
  requireNoGap(mail);
  if (!isPending(original)) {
    throw endedError(mail.threads.statusOf(original), `"coord reopen ${id}" brings it back`);
  }
  const letters = await lettersFor(workspace, mail, { original, to }, request);
  if (letters.some((letter) => mustHold(workspace, actor ?? { mailbox: letter.from }, letter))) {
    throw usageError(
      `the mail of ${original.mailbox} is held, so a note needs a person`,
      "run this at a terminal, or leave the note out",
    );
  }
  const { message, thread } = mail.threads.statusOf(original);
  const forwarded = passOn(workspace, mail.threads, message, to);
  try {
    for (const letter of letters) post(workspace, letter);
  } catch (error) {
    throw failureAfter(
      `${id} was forwarded to ${mailboxTitle(to)}`,
      error,
      "your message was not sent",
    );
  }
  if (thread && (thread.isAuthorised || hasApproval(thread))) {
    const remedy = `"coord approve ${messageId(forwarded.copy)}" approves it there`;
    workspace.warn({ problem: `its approval was for ${original.mailbox}, and has ended`, remedy });
  }
  warnIfUnattended(workspace, to, "forwarded");
  return forwarded;
}
