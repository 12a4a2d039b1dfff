// How every act on a thread begins: lock the mail, read it anew, and finish what a crash has left.
import { type CoordError, failure, failureAfter } from "../../core/errors.ts";
import { letSignalsIn, SECOND, sleep } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Folder, isOrder, isPending, type Message } from "../../mailbox/message.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { finishClaim } from "../../mailbox/write/move_order.ts";
import { circumstancesOf, readAround, type Reading } from "../../questions/from_history.ts";
import { isUnfinished, type MailStatus } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { endingClause, howItEnded } from "../../questions/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { archiveWithFollowUps } from "./archive.ts";
import { passOn } from "./pass_on.ts";

// How long one batch may hold the lock. It is well below the time for which another command waits.
const LONGEST_TURN = 5 * SECOND;

/** Mail that no other command of coord's can change until this is disposed of. */
export interface LockedMail extends Reading, Disposable {
  /**
   * The messages that had ended but were still pending, and that were archived when the lock was
   * taken, by id.
   */
  finished: Map<string, MailStatus>;
  /**
   * Lets other commands have the mail during `work`. Afterwards this object holds a new reading.
   */
  whileUnlocked<T>(work: () => Promise<T>): Promise<T>;
}

/**
 * The workspace of the triage screen. A key there must act only on the mail as the screen has shown
 * it.
 */
export interface GuardedWorkspace extends Workspace {
  /** Is called once the mail is locked. It throws if the act must not go on. */
  beforeAct?(threads: Threads, messages: Message[]): void;
}

function finish(workspace: Workspace, threads: Threads, status: MailStatus): void {
  const { message, copy } = status;
  if (copy) return void passOn(workspace, threads, message, copy.mailbox);
  try {
    archiveWithFollowUps(workspace, threads, message);
  } catch (error) {
    throw failureAfter(`${messageId(message)} was ${howItEnded(status)}`, error);
  }
}

/**
 * Reads the threads, and first archives any message that a crash left pending after its end.
 * Otherwise the coming act might move the answer that proves that end.
 */
function readAndFinish(
  workspace: GuardedWorkspace,
  messages: Message[],
  folders?: Folder[],
): Pick<LockedMail, "threads" | "gaps" | "finished"> {
  for (const order of messages.filter(isOrder)) finishClaim(workspace.root, order);
  const circumstances = circumstancesOf(workspace);
  const read = (): Reading => readAround(workspace.root, messages, circumstances, folders);
  const first = read();
  const { threads } = first;
  const unfinished = threads.linkedTo(messages.flatMap((one) => threads.find(messageId(one)) ?? []))
    .filter(isPending).map(threads.statusOf).filter(isUnfinished);
  // A follow-up that is half forwarded is finished together with its request.
  const followUps = new Set(unfinished.flatMap(({ message }) => threads.everyFollowUpOf(message)));
  for (const status of unfinished) {
    if (!followUps.has(status.message)) finish(workspace, threads, status);
  }
  const reading = unfinished.length > 0 ? read() : first;
  workspace.beforeAct?.(reading.threads, messages);
  const finished = new Map(unfinished.map((status) => [messageId(status.message), status]));
  return { ...reading, finished };
}

/** Locks the mail, and reads the threads of some messages. */
export async function lockThreads(
  workspace: GuardedWorkspace,
  messages: Message[],
  folders?: Folder[],
): Promise<LockedMail> {
  const takeLock = (): Promise<Disposable> =>
    lockMail(workspace.root, { signal: workspace.signal });
  let lock = await takeLock();
  try {
    return {
      ...readAndFinish(workspace, messages, folders),
      async whileUnlocked(work) {
        lock[Symbol.dispose]();
        const result = await work();
        lock = await takeLock();
        Object.assign(this, readAndFinish(workspace, messages, folders));
        return result;
      },
      [Symbol.dispose]: () => lock[Symbol.dispose](),
    };
  } catch (error) {
    lock[Symbol.dispose]();
    throw error;
  }
}

/** Acts on many messages, a batch at a time, and lets other commands have the mail in between. */
export async function inBatches(
  workspace: Workspace,
  messages: Message[],
  act: (mail: LockedMail, batch: Message[]) => void,
  { folders, size = 1 }: { folders?: Folder[]; size?: number } = {},
): Promise<void> {
  for (let done = 0; done < messages.length;) {
    if (done > 0) await sleep(50);
    using mail = await lockThreads(workspace, messages.slice(done), folders);
    const end = performance.now() + LONGEST_TURN;
    for (; done < messages.length && performance.now() < end; done += size) {
      await letSignalsIn();
      act(mail, messages.slice(done, done + size));
    }
  }
}

/** The refusal of an act on a message that is no longer pending. */
export function endedError(status: MailStatus, remedy: string): CoordError {
  const id = messageId(status.message);
  const { copy, retracted } = status;
  if (copy) {
    return failure(
      `${id} was forwarded to ${copy.mailbox} already`,
      `it is ${messageId(copy)} there`,
    );
  }
  return retracted
    ? failure(`${id} was retracted already`, "its sender no longer waits for it")
    : failure(`${id} was handled already${endingClause(status)}`, remedy);
}
