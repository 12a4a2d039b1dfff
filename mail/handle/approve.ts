// The person's "yes, do this". The request stays open, and its repository's agent is told.
import { usageError } from "../../core/errors.ts";
import { readable } from "../../mailbox/gaps.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN, isForPerson } from "../../mailbox/kinds.ts";
import { type Address, isPending, type Message } from "../../mailbox/message.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { move } from "../../mailbox/write/move.ts";
import { hasApproval, type Thread } from "../../questions/thread.ts";
import type { Threads } from "../../questions/threads.ts";
import type { Act } from "../../workspace/state/log.ts";
import { record, recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { commitsBefore } from "../landing/written_at.ts";
import { warnIfUnattended } from "../send/addressee.ts";
import { type Letter, post, replyKeys } from "../send/letter.ts";
import type { Actor } from "../who/actor.ts";
import { askAboutThreads, type Attended, coveredBy } from "../who/consent.ts";
import { refuseHeldFollowUp } from "../who/follow_ups.ts";
import { notACopy, openThreadMeantBy, resolveAddressed } from "../who/resolve.ts";
import { refuseAgents, requirePerson } from "../who/rights.ts";
import { recording } from "./archive.ts";
import { lockThreads } from "./lock_threads.ts";

export interface ApproveRequest {
  reference: string;
  /** The person's own words for that agent. They join the thread as a follow-up. */
  note?: string;
}

/**
 * The open thread that a message belongs to. It throws unless an agent could carry out that
 * thread's request.
 */
function approvable(threads: Threads, named: Message): Thread {
  const thread = openThreadMeantBy(
    threads,
    named,
    "only an open question or order can be approved",
  );
  if (isForPerson(thread.request)) {
    throw usageError(
      `${messageId(thread.request)} is for you, so no agent would do it`,
      "answer it, or forward it first",
    );
  }
  return thread;
}

/**
 * The approval goes into the state. Other machines get a `relayed` entry, which their agents see as
 * unconfirmed.
 */
function recordApproval(
  workspace: Workspace,
  event: "approved" | "unapproved",
  request: Message,
  more?: Omit<Act, "event">,
): void {
  const facts = { message: messageId(request), to: request.mailbox, ...more };
  record(workspace, [{ event, ...facts }]);
  recordDone(workspace, `it is ${event}`, [{ event: "relayed", action: event, ...facts }]);
}

function noteOn(request: Message, body: string): Letter {
  const keys = replyKeys(request);
  return { ...keys, from: HUMAN, to: request.mailbox, body, replyExpected: false, followUp: true };
}

/** Shows the thread, and on a yes approves those very messages. Returns the request. */
export async function approve(
  workspace: Attended,
  actor: Actor | undefined,
  { reference, note: typed }: ApproveRequest,
): Promise<Message> {
  requirePerson(workspace, "approve");
  const { root } = workspace;
  const [named] = resolveAddressed(workspace, [reference], actor).map(notACopy).map(readable);
  using mail = await lockThreads(workspace, [named]);
  const shown = approvable(mail.threads, named);
  refuseHeldFollowUp(workspace, mail.threads, [shown]);
  const note = typed?.trim() ? noteOn(shown.request, typed) : undefined;
  await askAboutThreads(workspace, mail, [shown.request], [{
    act: "approve",
    request: shown.request,
    note,
  }]);

  const { request, approval } = approvable(mail.threads, named);
  if (!note && approval && !approval.machine) return request;
  const covered: Address[] = coveredBy(mail.threads, request);
  const sentNote = note && post(workspace, { ...note, shown: recordOfShown(root, covered) });
  if (sentNote) covered.push(sentNote);
  recordApproval(workspace, "approved", request, {
    delivered: sentNote && messageId(sentNote),
    after: covered.slice(1).map(messageId).join(" "),
    shown: recordOfShown(root, covered),
    started: commitsBefore(workspace, request.mailbox),
  });
  warnIfUnattended(workspace, request.mailbox, "approved");
  return request;
}

/** Takes an approval back, until the request has ended. Returns false if there was none. */
export async function unapprove(
  workspace: Workspace,
  actor: Actor | undefined,
  reference: string,
): Promise<boolean> {
  refuseAgents(workspace, "approve");
  const [named] = resolveAddressed(workspace, [reference], actor).map(notACopy);
  using mail = await lockThreads(workspace, [named]);
  const thread = approvable(mail.threads, named);
  const notes = mail.threads.approvalNotesOf(thread).filter(isPending);
  if (!hasApproval(thread) && notes.length === 0) return false;
  // The approval's notes are retracted too. Otherwise a "go ahead" would remain as the person's
  // confirmed words.
  for (const note of notes) {
    move(workspace.root, note, "archive", recording(workspace, "retracted"));
  }
  recordApproval(workspace, "unapproved", thread.request);
  return true;
}
