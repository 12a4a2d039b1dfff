import { despite, usageError } from "../../core/errors.ts";
import { forwardedName } from "../../mailbox/forwards.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, mailboxTitle } from "../../mailbox/kinds.ts";
import { isFollowUp, isOrder, isPending, type Message } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { MACHINES } from "../../mailbox/sync/sharing.ts";
import { type Reading, statusesOf } from "../../questions/from_history.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { addresseeOf, warnIfUnattended } from "../send/addressee.ts";
import { mustHold } from "../send/hold.ts";
import { type Letter, post, renderLetter, replyKeys } from "../send/letter.ts";
import type { Actor } from "../who/actor.ts";
import { askPerson, type Attended, canAsk } from "../who/consent.ts";
import { existingMailbox, isSender } from "../who/identify.ts";
import { notACopy, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents, requirePerson } from "../who/rights.ts";
import { endedError, lockThreads } from "./lock_threads.ts";
import { type Forwarded, passOn } from "./pass_on.ts";

/** Refuses if a folder cannot be read, since it may hold the copy that an interrupted forward has made. */
export function requireNoGap({ gaps }: Reading): void {
  const gap = gaps.filter(({ path }) => !path.startsWith(`${MACHINES}/`))
    .find(({ path }) => !path.endsWith(".md") || path.endsWith("-forwarded.md"));
  if (gap) {
    throw new GapError({ ...gap, path: `cannot rule out an earlier forward to ${gap.path}` });
  }
}

/** What the person adds, as a follow-up, so that it stays with the question. It is checked before anything moves. */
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
  /** What its drafting agent has found. It goes along as a follow-up, once a person has seen it. */
  findings?: { author: string; body: string };
}

/** Moves a question to another mailbox. Its sender, text, age and follow-ups go with it. */
export async function forward(
  workspace: Attended,
  actor: Actor | undefined,
  request: ForwardRequest,
): Promise<Forwarded> {
  refuseAgents(workspace, "forward");
  const [named] = resolveAddressed(workspace, [request.reference], actor).map(notACopy);
  const body = request.note?.trim() ? request.note : undefined;
  // No mailbox is created for it, since a mistyped name is what a forward mends.
  const { findings } = request;
  const to = addresseeOf(workspace, existingMailbox(readNames(workspace.root), request.to));
  // Also before the person is asked, so that nobody says yes in vain.
  if (!isFollowUp(named)) refuseAddressee(workspace, named, to);
  const findingsLetter = (original: Message): Letter | undefined =>
    findings && canAsk(workspace)
      ? {
        ...noteOn(workspace, original, to, findings.body),
        inPerson: false,
        notes: { "drafted-by": findings.author },
      }
      : undefined;
  if (findingsLetter(named)) {
    await askPerson(workspace, statusesOf(workspace, [named]), findingsLetter(named));
  } else if (findings) {
    workspace.warn({
      problem: "its drafter's findings stay behind, since nobody has seen them",
      remedy: "",
    });
  }
  const shown = body !== undefined && canAsk(workspace)
    ? await askPerson(workspace, statusesOf(workspace, [named]), noteOn(workspace, named, to, body))
    : undefined;
  using mail = await lockThreads(workspace, [named]);
  const { questions } = mail;
  const given = questions.refreshed(named);
  const original = isFollowUp(given) && isPending(given) ? questions.questionMeantBy(given) : given;
  const id = messageId(original);
  const earlier = mail.finished.get(id)?.copy;
  if (earlier) return { original, copy: earlier, wasDelivered: true };
  refuseAddressee(workspace, original, to);
  requireNoGap(mail);
  if (!isPending(original)) {
    throw endedError(questions.statusOf(original), `"coord reopen ${id}" brings it back`);
  }
  const note = body === undefined ? undefined : { ...noteOn(workspace, original, to, body), shown };
  if (note && mustHold(workspace, actor ?? { mailbox: note.from }, note)) {
    throw usageError(
      `the mail of ${note.from} is held, so a note needs a person`,
      "run this at a terminal, or leave the note out",
    );
  }
  const forwarded = passOn(workspace, questions, original, to);
  try {
    for (const letter of [findingsLetter(original), note]) if (letter) post(workspace, letter);
  } catch (error) {
    throw despite(`${id} was forwarded to ${mailboxTitle(to)}`, error, "your message was not sent");
  }
  if (questions.approvalOf(original)) {
    const remedy = `"coord approve ${messageId(forwarded.copy)}" approves it there`;
    workspace.warn({ problem: `its approval was for ${original.mailbox}, and has ended`, remedy });
  }
  warnIfUnattended(workspace, to, "forwarded");
  return forwarded;
}
