import type { Examined } from "../drafts/acknowledgements/examine.ts";
import { examineQueue, readQueue } from "../drafts/acknowledgements/plan.ts";
import { waitingWritten, type Written } from "../drafts/written/examine.ts";
import { readProposed } from "../drafts/written/proposed.ts";
import type { Actor } from "../mail/who/actor.ts";
import { identify } from "../mail/who/identify.ts";
import { messageId } from "../mailbox/id.ts";
import { isQuestion, type Message } from "../mailbox/message.ts";
import { inboxesIn, isAttended, likelyMailboxes } from "../mailbox/scan.ts";
import type { ThreadMessage } from "../questions/conversations.ts";
import { readAllMail } from "../questions/from_history.ts";
import { scan } from "../questions/from_inboxes.ts";
import type { Questions } from "../questions/status.ts";
import { inOrderOfUrgency } from "../questions/urgency.ts";
import { loadSettings } from "../settings/settings.ts";
import { checked } from "../state/check_state.ts";
import { walkOf, warnOfGaps, type Watched, type Workspace } from "../state/workspace.ts";

/** An owed question, with all that helps to decide on it. */
export interface Question {
  message: Message;
  thread: ThreadMessage[];
  /** Its draft, if one can be released. */
  draft?: Examined;
  /** An answer that an agent has drafted. */
  written?: Written;
  /** Why an agent gave none. */
  declined?: string;
  /** Its snooze has ended. */
  returned: boolean;
  /** No repository will see it. */
  unattended: boolean;
  /** The mailbox that was probably meant instead. */
  likely?: string;
}

export interface TriageQueue extends Pick<Questions, "statusOf"> {
  /** The most urgent first. */
  questions: Question[];
  /** How many more are snoozed. */
  snoozed: number;
  /** Where a question can be forwarded to. */
  mailboxes: string[];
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
  const own = actor && identify(workspace, actor, { changesMail: true }).mailbox;
  const mail = scan(root, walk);
  const queue = readQueue(state);
  warnOfGaps(workspace, mail.skipped.filter(({ unreadable }) => unreadable));
  const ready = examineQueue(mail, queue, policy).drafts.filter(({ status }) => status === "ready");
  const drafts = new Map(ready.map((draft) => [draft.message, draft]));
  const history = readAllMail(root, { ...walk, log: mail.log, snoozes: queue.snoozes }).questions;
  const { statusOf } = history;
  const written = new Map(
    waitingWritten(workspace).map((draft) => [draft.original && messageId(draft.original), draft]),
  );
  const declined = new Map(
    readProposed(state).filter(({ outcome }) => outcome === "declined").map((
      { question, body },
    ) => [question, body.trim()]),
  );
  const likelyMeant = likelyMailboxes(mail.mailboxes);
  const owed = inboxesIn(mail).filter(({ name }) => own === undefined || name === own).flatMap(
    (mailbox) => {
      const unattended = !isAttended(mailbox);
      const likely = unattended ? likelyMeant(mailbox) : undefined;
      return mailbox.messages.filter((one) => isQuestion(one) && !one.unreadable)
        .map((message) => ({ message, unattended, likely }));
    },
  );
  const due = owed.filter(({ message }) =>
    only ? messageId(message) === only : statusOf(message).state !== "snoozed"
  );
  const questions = due.sort((a, b) => inOrderOfUrgency(history)(a.message, b.message)).map(
    (question) => {
      const id = messageId(question.message);
      return {
        ...question,
        thread: history.threadOf(question.message),
        draft: drafts.get(id),
        written: written.get(id),
        declined: declined.get(id),
        returned: statusOf(question.message).returned ?? false,
      };
    },
  );
  const mailboxes = mail.mailboxes.filter(({ retired }) => !retired).map(({ name }) => name);
  return {
    questions,
    snoozed: owed.length - due.length,
    mailboxes,
    statusOf,
    complete: mail.complete,
  };
}
