import type { Examined } from "../drafts/acknowledgements/examine.ts";
import { examineQueue, readQueue } from "../drafts/acknowledgements/plan.ts";
import type { Actor } from "../mail/who/actor.ts";
import { identify } from "../mail/who/identify.ts";
import { messageId } from "../mailbox/id.ts";
import { inOrderSent, isDebt, type Message } from "../mailbox/message.ts";
import { isAttended, likelyMailboxes, scan } from "../mailbox/scan.ts";
import { readConversations, type ThreadMessage } from "../questions/conversations.ts";
import type { Policy } from "../settings/policy.ts";
import { loadSettings } from "../settings/settings.ts";
import { checked } from "../state/check_state.ts";
import { snoozeEnds } from "../state/snoozes.ts";
import { walkOf, warnOfGaps, type Watched, type Workspace } from "../state/workspace.ts";

/** An owed question, with all that helps to decide on it. */
export interface Question {
  message: Message;
  thread: ThreadMessage[];
  /** Its draft, if one can be released. */
  draft?: Examined;
  /** Its snooze has ended. */
  returned: boolean;
  /** No repository will see it. */
  unattended: boolean;
  /** The mailbox that was probably meant instead. */
  likely?: string;
}

export interface TriageQueue {
  /** The longest wait first. */
  questions: Question[];
  /** How many more are snoozed. */
  snoozed: number;
  /** Where a question can be forwarded to. */
  mailboxes: string[];
  policy: Policy;
  complete: boolean;
}

/** The owed questions of one mailbox or of all, but for those that are snoozed. It writes nothing. */
export function triageQueue(
  workspace: Workspace,
  actor: Actor | undefined,
  { only, onProgress }: Watched & { only?: string } = {},
): TriageQueue {
  const { policy } = loadSettings(workspace);
  const { root, state } = checked(workspace);
  const walk = walkOf(workspace, { onProgress });
  const { now } = walk;
  const own = actor && identify(workspace, actor, { changesMail: true }).mailbox;
  const mail = scan(root, walk);
  const queue = readQueue(state);
  warnOfGaps(workspace, mail.skipped.filter(({ unreadable }) => unreadable));
  const ready = examineQueue(mail, queue, policy).drafts.filter(({ status }) => status === "ready");
  const drafts = new Map(ready.map((draft) => [draft.message, draft]));
  const { conversations } = readConversations(root, walk);
  const snoozeEnd = snoozeEnds(queue.snoozes);
  const likelyMeant = likelyMailboxes(mail.mailboxes);
  const owed = mail.mailboxes.filter(({ name }) => own === undefined || name === own).flatMap(
    (mailbox) => {
      const unattended = !isAttended(mailbox);
      const likely = unattended ? likelyMeant(mailbox) : undefined;
      return mailbox.messages.filter((one) => isDebt(one) && !one.unreadable)
        .map((message) => ({ message, unattended, likely }));
    },
  );
  const due = owed.filter(({ message }) =>
    only ? messageId(message) === only : (snoozeEnd(message) ?? 0) <= now
  );
  const questions = due.sort((a, b) => inOrderSent(a.message, b.message)).map((question) => {
    const id = messageId(question.message);
    return {
      ...question,
      thread: conversations.threadOf(conversations.byId.get(id) ?? question.message),
      draft: drafts.get(id),
      returned: (snoozeEnd(question.message) ?? Infinity) <= now,
    };
  });
  const mailboxes = mail.mailboxes.filter(({ retired }) => !retired).map(({ name }) => name);
  return {
    questions,
    snoozed: owed.length - due.length,
    mailboxes,
    policy,
    complete: mail.complete,
  };
}
