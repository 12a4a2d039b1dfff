// Asking the person. They are shown the whole thread, and their yes holds only while it stays
// unchanged.
import { failure } from "../../core/errors.ts";
import { isRequest, type Message } from "../../mailbox/message.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { readMachines } from "../../mailbox/sync/machines.ts";
import { earlierMessages, ownMessages } from "../../questions/exchange.ts";
import { hasEnded } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { GuardedWorkspace, LockedMail } from "../handle/lock_threads.ts";
import { type MessageWithBody, withBody } from "../read/show.ts";
import type { Letter } from "../send/letter.ts";
import { heldIn } from "./follow_ups.ts";
import { isPersonPresent, requirePerson } from "./rights.ts";

/** What a yes would do. */
export type Decision =
  | { act: "send"; letter: Letter }
  /** Send a message in a thread that has ended, as a question or as a notice. */
  | { act: "ask again" | "send notice"; letter: Letter }
  | { act: "approve"; request: Message; note?: Letter }
  | { act: "close" }
  /** Say that an order is done. */
  | { act: "finish" };

/** What a person is shown before they say yes. */
export type Showing = Decision & { messages: MessageWithBody[] };

/** A workspace with a front end that can ask the person. */
export interface Attended extends GuardedWorkspace {
  confirm?(showing: Showing): boolean | Promise<boolean>;
}

/** Whether a person is there to be asked for confirmation. */
export function canAsk(workspace: Attended): boolean {
  return isPersonPresent(workspace) && workspace.confirm !== undefined;
}

function nothingDone({ act }: Decision): string {
  return `nothing was ${
    act === "approve" ? "approved" : act === "close" || act === "finish" ? "archived" : "sent"
  }`;
}

/**
 * Shows some messages, and offers each decision in turn. Returns the one that got a yes, or throws.
 */
export async function askPerson<T extends Decision>(
  workspace: Attended,
  messages: MessageWithBody[],
  decisions: T[],
): Promise<T> {
  requirePerson(workspace, "as the person");
  for (const [i, decision] of decisions.entries()) {
    if (await workspace.confirm?.({ ...decision, messages: i === 0 ? messages : [] })) {
      return decision;
    }
  }
  throw failure(nothingDone(decisions[0]), "");
}

/**
 * A string that changes if a message joins the threads, even a held one, or if one is edited,
 * retracted or ended.
 */
function fingerprintOf(workspace: Workspace, threads: Threads, exchange: Message[]): string {
  const statuses = exchange.map(threads.statusOf);
  const withOriginals = exchange.flatMap((one) => threads.withOriginals(one));
  return JSON.stringify([
    recordOfShown(workspace.root, exchange),
    statuses.map((status) => [status.retracted, hasEnded(status)]),
    heldIn(workspace, threads, withOriginals).map(({ id }) => id),
  ]);
}

/**
 * `askPerson`, with the whole threads of some messages. It throws if those have changed by the time
 * of the yes.
 */
export async function askAboutThreads<T extends Decision>(
  workspace: Attended,
  mail: LockedMail,
  about: Message[],
  decisions: T[],
): Promise<T> {
  const exchange = (): Message[] => [
    ...new Set(
      about.flatMap((
        one,
      ) => [...earlierMessages(mail.threads, one), ...ownMessages(mail.threads, one)]),
    ),
  ];
  const before = fingerprintOf(workspace, mail.threads, exchange());
  const messages = exchange().map((one) => withBody(workspace.root, mail.threads.statusOf(one)));
  const ask = (): Promise<T> => askPerson(workspace, messages, decisions);
  // In triage the key press was the confirmation, so there is no wait during which to release the
  // lock.
  if (workspace.beforeAct) return await ask();
  const decision = await mail.whileUnlocked(ask);
  if (fingerprintOf(workspace, mail.threads, exchange()) === before) return decision;
  throw failure(
    `${nothingDone(decision)}, since the thread has changed since it was shown`,
    "look again",
  );
}

/**
 * The hashes of the files that the person's confirmation covers, for the log: the message and its
 * follow-ups.
 */
export function coveredBy(threads: Threads, given: Message): Message[] {
  const message = threads.latest(given);
  return [message, ...isRequest(message) ? threads.threadOf(message).followUps : []];
}

/**
 * A warning, if the addressee's agent works on another machine. Only this machine's state can
 * confirm what is typed here.
 */
export function unconfirmedElsewhere(
  { root, machine }: Workspace,
  { to, inReplyTo }: Pick<Letter, "to" | "inReplyTo">,
  command: string | undefined = inReplyTo && `coord send --reply-to ${inReplyTo}`,
): string | undefined {
  const other = readMachines(root).find(({ name, checkouts }) =>
    name !== machine && checkouts.has(to)
  )?.name;
  const remedy = command ? `do it there too, with "${command}"` : "send it from there instead";
  return other &&
    `On ${other}, the agent of ${to} gets this as unconfirmed. To confirm it, ${remedy}.`;
}
