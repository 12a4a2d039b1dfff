import { usageError } from "../../core/errors.ts";
import { statTarget } from "../../core/files.ts";
import { SECOND, sleep } from "../../core/time.ts";
import { latestForwards } from "../../mailbox/forwards.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { ALL_FOLDERS, HANDLED_FOLDERS, readHistory } from "../../mailbox/history.ts";
import { messageId } from "../../mailbox/id.ts";
import { isShared } from "../../mailbox/kinds.ts";
import { isDebt, isOrder, type Message } from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { Conversations } from "../../questions/conversations.ts";
import type { Workspace } from "../../state/workspace.ts";
import { answeredMailbox } from "../send/reply.ts";
import type { Actor } from "../who/actor.ts";
import { resolveMessage } from "../who/resolve.ts";
import { type Fate, fateTeller, isOpen } from "./sent.ts";

const LOOK_EVERY = 500;
// The coarsest clock of a file system, within which a folder can change and keep its time.
const SETTLED_AFTER = 2 * SECOND;

/** Reads only the two mailboxes that a message passed between. */
function fateNow(workspace: Workspace, message: Message, sender: string): Fate {
  const { root } = workspace;
  const now = workspace.clock();
  const history = readHistory(root, {
    now,
    mailboxes: [...new Set([message.mailbox, sender])],
    folders: ALL_FOLDERS,
  });
  if (history.unlisted.length > 0) throw new GapError(history.unlisted[0]);
  const conversations = new Conversations(history.messages, readNames(root));
  // Missing only in the instant of a move against the order of the walk, or when it is away.
  const current = conversations.byId.get(messageId(message));
  if (current === undefined) return { message, state: "unknown" };
  // A forward archives it in the end, which spares a walk of every mailbox until then.
  const [latest] = HANDLED_FOLDERS.includes(current.folder)
    ? latestForwards(root, [current], now)
    : [current];
  return latest === current
    ? fateTeller(workspace, conversations)(current)
    : fateNow(workspace, latest, sender);
}

/** When each folder last changed that an answer or an end would change. */
function changeTimes(root: string, message: Message, sender: string): number[] {
  return [`${sender}/inbox`, `${message.mailbox}/${message.folder}`]
    .map((folder) => statTarget(`${root}/${folder}`)?.mtime?.getTime() ?? 0);
}

/**
 * Waits until a question or an order has ended, following it through forwards. The fate is an open
 * one only after the time-out. It looks at two folders' times, and reads mail only when they change.
 */
export async function waitFor(
  workspace: Workspace,
  actor: Actor,
  { reference, timeout = Infinity }: { reference: string; timeout?: number },
): Promise<Fate> {
  const { root, clock } = workspace;
  const asked = resolveMessage(workspace, reference, actor);
  if (isShared(asked) || !(isDebt(asked) || isOrder(asked))) {
    throw usageError(
      `${messageId(asked)} expects no reply`,
      `"coord sent" lists what can be waited for`,
    );
  }
  const sender = answeredMailbox(workspace, asked, true);
  const deadline = clock() + timeout;
  let fate: Fate = { message: asked, state: "waiting" };
  let seen: string | undefined;
  for (let doubts = 0;; await sleep(Math.min(LOOK_EVERY, Math.max(0, deadline - clock())))) {
    // The times are taken before the mail is read, so that no change falls between the two.
    const times = changeTimes(root, fate.message, sender);
    if (times.join() !== seen) {
      const isSettled = times.every((time) => Math.abs(clock() - time) > SETTLED_AFTER);
      fate = fateNow(workspace, fate.message, sender);
      seen = isSettled ? times.join() : undefined;
    }
    // Whoever archived it may be about to deliver the answer, or to record why there is none.
    const isDoubtful = fate.state === "unknown" && seen === undefined && doubts++ < 3;
    if ((!isOpen(fate) && !isDoubtful) || clock() >= deadline) return fate;
  }
}
