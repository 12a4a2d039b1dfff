import { failureAfter, usageError } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { counted } from "../../core/words.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { gapsOf, PENDING_FOLDERS, readHistory } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { isOrder, isPending, isQuestion, type Message } from "../../mailbox/message.ts";
import { livingSuccessor, readRetirement } from "../../mailbox/retirement.ts";
import { lockMail, move } from "../../mailbox/write/move.ts";
import { markRetired } from "../../mailbox/write/origin.ts";
import type { Act } from "../../workspace/state/log.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import { archiveWithFollowUps, recording } from "../handle/archive.ts";
import { requireNoGap } from "../handle/forward.ts";
import { inBatches, type LockedMail } from "../handle/lock_threads.ts";
import { type Forwarded, passOn } from "../handle/pass_on.ts";
import { addresseeOf, warnIfUnattended } from "../send/addressee.ts";
import { repositoryName } from "../who/actor.ts";
import { existingMailbox, isSender } from "../who/identify.ts";
import { refuseAgents } from "../who/rights.ts";

export interface Retired {
  mailbox: string;
  successor?: string;
  forwarded: Forwarded[];
  /**
   * The questions that the successor had asked of the retired mailbox. They are closed, since it
   * would owe them to itself.
   */
  closed: Message[];
}

function pendingMail({ root, clock }: Workspace, mailbox: string): Message[] {
  const history = readHistory(root, {
    now: clock(),
    mailboxes: [mailbox],
    folders: PENDING_FOLDERS,
  });
  const [gap] = gapsOf(history);
  if (gap) throw new GapError(gap);
  return history.messages;
}

/**
 * Marks the mailbox as retired. It holds the lock, so that no mail arrives meanwhile, and no two
 * mailboxes become each other's successor.
 */
async function markAsRetired(
  workspace: Workspace,
  request: { mailbox: string; to?: string },
): Promise<Pick<Retired, "mailbox" | "successor">> {
  const { root } = workspace;
  const names = requireRoot(workspace);
  using _lock = await lockMail(root);
  const mailbox = repositoryName(names, existingMailbox(names, request.mailbox));
  const earlier = readRetirement(root, mailbox);
  const named = request.to ?? (earlier && livingSuccessor(root, mailbox));
  if (names.same(named, mailbox)) {
    throw usageError(`${mailbox} cannot succeed itself`, "name another mailbox");
  }
  const successor = named &&
    addresseeOf(workspace, repositoryName(names, existingMailbox(names, named)));
  const { length } = pendingMail(workspace, mailbox);
  if (successor === undefined && length > 0) {
    const problem = `${mailbox} holds ${counted(length, "pending message")}`;
    throw usageError(problem, "handle that mail first", { name: "successor" });
  }
  markRetired(root, mailbox, { successor });
  const acts: Act[] = [{ event: "retired", from: mailbox, to: successor }];
  recordDone(workspace, `${mailbox} is retired`, acts, Boolean(earlier));
  return { mailbox, successor };
}

function handOver(
  workspace: Workspace,
  mail: LockedMail,
  batch: Message[],
  retired: Retired,
): void {
  const { threads } = mail;
  requireNoGap(mail);
  const to = addresseeOf(
    workspace,
    livingSuccessor(workspace.root, retired.mailbox) ?? retired.mailbox,
  );
  for (const message of batch.map((one) => threads.statusOf(one).message)) {
    const copy = mail.finished.get(messageId(message))?.copy;
    if (copy) retired.forwarded.push({ original: message, copy, wasDelivered: true });
    // A follow-up moves with its request.
    const request = threads.isFollowUp(message) && threads.meantBy(message)?.request;
    if (!isPending(message) || (request && request.mailbox === message.mailbox)) continue;
    if (isOrder(message) || !isSender(workspace, to, message, threads.names)) {
      retired.forwarded.push(passOn(workspace, threads, message, to));
    } else if (isQuestion(message)) {
      archiveWithFollowUps(workspace, threads, message, recording(workspace, "closed"));
      retired.closed.push(message);
    } else move(workspace.root, message, "archive");
  }
}

/**
 * Retires a mailbox, and forwards its pending mail to the successor. A second run forwards what has
 * arrived since.
 */
export async function retire(
  workspace: Workspace,
  request: { mailbox: string; to?: string },
): Promise<Retired> {
  refuseAgents(workspace, "mailbox retire");
  const { mailbox, successor } = await markAsRetired(workspace, request);
  const retired: Retired = { mailbox, successor, forwarded: [], closed: [] };
  if (successor === undefined) return retired;
  try {
    await inBatches(
      workspace,
      pendingMail(workspace, mailbox),
      (mail, batch) => handOver(workspace, mail, batch, retired),
    );
    if (retired.forwarded.length > 0) warnIfUnattended(workspace, successor, "forwarded");
    return retired;
  } catch (error) {
    throw failureAfter(
      `${mailbox} is retired`,
      error,
      `"coord mailbox retire ${shellWord(mailbox)}" forwards what is left`,
    );
  }
}
