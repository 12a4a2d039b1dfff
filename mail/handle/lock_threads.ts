import { type CoordError, despite, failure } from "../../core/errors.ts";
import { letSignalsIn, SECOND, sleep } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Folder, isPending, isRequest, type Message } from "../../mailbox/message.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { circumstancesOf, readAround, type Reading } from "../../questions/from_history.ts";
import { isUnfinished, type MailStatus, type Questions } from "../../questions/status.ts";
import { endingClause, howItEnded } from "../../questions/wording.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Attended, canAsk } from "../who/consent.ts";
import { archiveWithFollowUps } from "./archive.ts";
import { passOn } from "./pass_on.ts";

// How every act on a question begins: lock the mail, read it anew, and finish what a crash has left.

// Well within the time that another command waits for the lock.
const LONGEST_TURN = 5 * SECOND;

/** Mail that no other command of coord's can change until this is disposed of. */
export interface LockedMail extends Reading, Disposable {
  /** By their ids, the messages that had ended but were still pending, and are archived now. */
  finished: Map<string, MailStatus>;
}

/** A workspace whose acts are meant for mail as somebody has seen it. */
export interface GuardedWorkspace extends Workspace {
  /** Is given the mail once it is locked, and throws if the act must not go on. */
  beforeAct?(questions: Questions, messages: Message[]): void;
}

function finish(workspace: Workspace, questions: Questions, status: MailStatus): void {
  const { message, copy } = status;
  if (copy) return void passOn(workspace, questions, message, copy.mailbox);
  try {
    archiveWithFollowUps(workspace, questions, message);
  } catch (error) {
    throw despite(`${messageId(message)} was ${howItEnded(status)}`, error);
  }
}

/** It first archives what a crash has left, since the coming act might move the answer that shows that to have ended. */
export async function lockThreads(
  workspace: GuardedWorkspace,
  messages: Message[],
  folders?: Folder[],
): Promise<LockedMail> {
  using held = new DisposableStack();
  held.use(await lockMail(workspace.root, { signal: workspace.signal }));
  const circumstances = circumstancesOf(workspace);
  const read = (): Reading => readAround(workspace.root, messages, circumstances, folders);
  const first = read();
  const { questions } = first;
  const unfinished = questions.tiedTo(
    messages.flatMap((one) => questions.find(messageId(one)) ?? []),
  )
    .filter(isPending).map(questions.statusOf).filter(isUnfinished);
  // A follow-up that is half passed on goes with its question.
  const along = new Set(
    unfinished.flatMap(({ message }) => isRequest(message) ? questions.followUpsOf(message) : []),
  );
  for (const status of unfinished) {
    if (!along.has(status.message)) finish(workspace, questions, status);
  }
  const reading = unfinished.length > 0 ? read() : first;
  const finished = new Map(unfinished.map((status) => [messageId(status.message), status]));
  workspace.beforeAct?.(reading.questions, messages);
  const lock = held.move();
  return { ...reading, finished, [Symbol.dispose]: () => lock.dispose() };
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

/**
 * `lockThreads`, with a person's yes to what `ask` shows, if a person is there. The lock is given up while
 * they look. In triage the key was the yes, so the lock is kept.
 */
export async function takeAfterAsking(
  workspace: Attended & GuardedWorkspace,
  messages: Message[],
  ask: (mail: Reading) => Promise<string> | undefined,
): Promise<LockedMail & { shown?: string }> {
  const mail = await lockThreads(workspace, messages);
  if (!canAsk(workspace)) return mail;
  using first = new DisposableStack();
  first.use(mail);
  if (!workspace.beforeAct) first.dispose();
  const shown = await ask(mail);
  if (first.disposed) return { ...await lockThreads(workspace, messages), shown };
  first.move();
  return { ...mail, shown };
}
