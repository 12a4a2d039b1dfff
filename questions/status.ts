// What a view needs to know of one message, whether or not it is a request.
import { isPending, type Message, roleOf } from "../mailbox/message.ts";
import type { HeldMessage } from "../mailbox/outbox.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import { isOpen, isOwed, type Thread, type ThreadState, type WaitsOn } from "./thread.ts";

/**
 * A request that was passed on is `forwarded`. A message in an outbox is `held`, or has been
 * `rejected`.
 */
export type State = ThreadState | "forwarded" | "held" | "rejected";

/**
 * What has become of the commits of some work. It says where they are, and never that they are
 * right.
 */
export interface Landing {
  state: "no-commit" | "on-branch" | "merged" | "unknown";
  /** The branch that the work is on. */
  branch?: string;
  /** Its last commit. */
  commit?: string;
  /** The commit that its diff starts from, if it has commits that have not landed. */
  base?: string;
  /** How many files its commits change. */
  files?: number;
  /** The first tag that contains it, once it is merged. */
  tag?: string;
  /** Its agent has left changes to tracked files uncommitted. */
  isUncommitted?: boolean;
}

/** A message, with its role and the state of its thread. */
export interface MailStatus {
  message: Message;
  /** What the message is to its reader, such as "follow-up" or "answer". */
  role: string;
  /** Absent for a message that asks for nothing. */
  state?: State;
  /** The thread of which this message is the request. A forwarded original has none. */
  thread?: Thread;
  /** Whom the thread around this message waits on. Absent outside a thread. */
  waitsOn?: WaitsOn;
  /** It was taken back, here or where it was forwarded to. */
  retracted?: boolean;
  /** The copy that it was forwarded as. */
  copy?: Message;
  /** For an answer: the later one that counts in its place. */
  replacedBy?: Message;
  /** For an answer: the thread that it has ended. */
  answered?: Thread;
  /**
   * For work, and for the answer to it: what git shows of its commits. Only a view that asks git
   * has this.
   */
  landing?: Landing;
  /**
   * For an answer: the files that it mentions, and that have changed since. Only a view that asks
   * git has this.
   */
  changedFiles?: string[];
  /** True when only its `Re:` subject ties it to an earlier message. */
  guessed?: boolean;
  /**
   * For an answer in an inbox: the question that it answers, which its reader may have forgotten.
   */
  asked?: { id: string; text: string };
  /** The log entry that confirms that the person wrote this message. */
  confirmation?: LogEntry;
  /** Whether its `from` is the person. Anybody can write that. */
  claimsPerson?: boolean;
  /** It counts as archived, and a sync tool has left it in the inbox too. */
  isLeftover?: boolean;
}

/** The status of a message that was never delivered. */
export function statusOfHeld({ message, ending }: HeldMessage): MailStatus {
  return {
    message,
    role: roleOf(message),
    state: ending ?? "held",
    waitsOn: ending ? "nobody" : "person",
    retracted: ending === "retracted",
  };
}

/** Whether the message is a request whose sender still waits. */
export function isAwaited({ state, thread }: MailStatus): boolean {
  return state === "held" || (thread !== undefined && isOpen(thread));
}

/** Whether the message is a request that has ended, or was forwarded. */
export function hasEnded(status: MailStatus): boolean {
  return status.state !== undefined && !isAwaited(status);
}

/** Whether the message is a question that is still owed. */
export function isOwedMessage({ thread }: MailStatus): boolean {
  return thread !== undefined && isOwed(thread);
}

/** Whether it has ended or was forwarded, and an interrupted command has left it pending. */
export function isUnfinished(status: MailStatus): boolean {
  return isPending(status.message) &&
    (hasEnded(status) || status.copy !== undefined || status.isLeftover === true);
}
