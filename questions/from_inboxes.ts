import { shellWord } from "../core/escape.ts";
import { forwardedId } from "../mailbox/forwards.ts";
import { ALL_FOLDERS, readHistory } from "../mailbox/history.ts";
import { messageId } from "../mailbox/id.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import {
  isAutomatic,
  isDebt,
  isPending,
  isQuestion,
  isRequest,
  type Message,
  relativePath,
} from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import type { Presence } from "../mailbox/presence.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import {
  inboxesIn,
  messagesIn,
  namesOf,
  ordersIn,
  type PendingMail,
  readPending,
} from "../mailbox/scan.ts";
import { isSharedRoot } from "../mailbox/sync/sharing.ts";
import { markTwins } from "../mailbox/sync/twins.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import type { Snooze } from "../workspace/state/snoozes.ts";
import { collisionsIn, releasedAndEnded } from "./collisions.ts";
import { namedId } from "./conversations.ts";
import type { Circumstances } from "./events.ts";
import { answerMailboxes, gather, notOlderThan } from "./gather.ts";
import { readRecorded } from "./recorded.ts";
import { isUnfinished, type MailStatus } from "./status.ts";
import { Threads } from "./threads.ts";

// The quick reading, for a sweep, the digest, the board and the hooks. It starts from the pending
// mail, and looks into an archive only for a request whose record would otherwise be wrong.

/** The pending requests whose threads may run through an archive. */
function needingArchives(root: string, threads: Threads, { log = [] }: Circumstances): Message[] {
  const { messages, names } = threads;
  const isShared = isSharedRoot(root);
  const approvals = log.filter(({ event }) => event === "approved");
  const approvedIn = new Set(approvals.map(({ to }) => to));
  const approved = new Set(approvals.map(({ message }) => message));
  const replies = Map.groupBy(
    messages.filter((one) => one.header.inReplyTo && !isAutomatic(one)),
    ({ mailbox }) => mailbox,
  );
  if (!isShared && approvals.length + replies.size === 0) return [];
  const hasArchivedParent = ({ header }: Message): boolean => !threads.find(header.inReplyTo);
  const successors = new Map<string | undefined, string | undefined>();
  const senderOf = ({ header: { from } }: Message): string | undefined =>
    successors.getOrInsertComputed(from, () => answerMailboxes(root, names.find(from)).at(-1));
  const links = new Set(
    [...replies.values()].flat().filter(hasArchivedParent).map((reply) =>
      // A reply that is a question may be the holder asking the asker something. Any other reply
      // may be the asker's answer to that.
      isQuestion(reply) ? reply.mailbox : `${senderOf(reply)}/${reply.mailbox}`
    ),
  );
  return messages.filter((one) =>
    isRequest(one) && (
      links.has(senderOf(one) ?? "") || links.has(`${senderOf(one)}/${one.mailbox}`) ||
      // A follow-up ends an approval even if somebody has archived it.
      (approvedIn.has(one.mailbox) && approved.has(messageId(one))) ||
      // One machine can answer a question while another forwards it.
      (isShared && forwardedId(one) !== undefined)
    )
  );
}

/**
 * The threads of some pending mail. `ended` has what an interrupted command has left in its inbox.
 */
export function readFromPending(
  root: string,
  pending: Message[],
  names: MailboxNames,
  circumstances: Circumstances,
): { threads: Threads; ended: Map<Message, MailStatus> } {
  const unfinishedIn = ({ statusOf }: Threads, messages: Message[]): MailStatus[] =>
    messages.filter((one) => one.folder === "inbox").map(statusOf).filter(isUnfinished);
  const { now } = circumstances;
  if (isSharedRoot(root)) markTwins(root, pending);
  const first = new Threads(pending, names, circumstances);
  // Only a message in one of these mailboxes can have ended. A look at every message would slow a
  // large sweep.
  const named = new Set([
    ...pending.filter(namedId)
      .flatMap(({ header }) => [header.from, header.onBehalfOf, header.forwardedFrom]),
    ...(circumstances.log ?? []).filter(({ event }) => event === "retracted").map(({ to }) => to),
  ].map((name) => names.find(name)));
  const suspects = unfinishedIn(
    first,
    pending.filter(({ mailbox, isArchivedToo }) => isArchivedToo || named.has(mailbox)),
  ).map(({ message }) => message);
  const deeper = needingArchives(root, first, circumstances);
  if (suspects.length + deeper.length === 0) return { threads: first, ended: new Map() };

  const wanted = notOlderThan(deeper, now);
  const around = gather(root, deeper, { names, now, folders: ALL_FOLDERS, wanted });
  // A log entry that seems to end one of these may be about an archived message with the same name,
  // and so the same id.
  const files = new Set(suspects.map(({ file }) => file));
  const namesakes = readHistory(root, {
    now,
    mailboxes: [...new Set(suspects.map(({ mailbox }) => mailbox))],
    folders: ["inbox", "archive"],
    wanted: ({ file, sentAs = file }) => files.has(sentAs),
  }).messages.filter((one) => !isPending(one));
  const byPath = new Map(
    [...around.messages, ...namesakes, ...pending].map((one) => [relativePath(one), one]),
  );
  const threads = new Threads([...byPath.values()], names, circumstances);
  const ended = unfinishedIn(threads, [...suspects, ...deeper]);
  return { threads, ended: new Map(ended.map((status) => [status.message, status])) };
}

/** A message that has ended but is still pending, as an entry in the list of what was skipped. */
export function skippedAsEnded(status: MailStatus): Skipped {
  const { message, copy, state, isLeftover } = status;
  const command = copy
    ? `coord forward ${messageId(message)} --to ${shellWord(copy.mailbox)}`
    : `coord done ${messageId(message)} --repo ${shellWord(message.mailbox)}`;
  if (isLeftover) {
    const reason = "it is archived, and a sync tool has left it in the inbox too";
    return {
      path: relativePath(message),
      reason,
      remedy: `"${command}" clears it`,
      collision: true,
    };
  }
  return {
    path: relativePath(message),
    reason: `it was ${state ?? "forwarded"}, but not archived; "${command}" finishes that`,
  };
}

/** Everything that is pending under a root. Each question in it is owed. */
export interface Scan extends PendingMail {
  /** What the log says of questions, if a state folder was given. */
  log?: LogEntry[];
}

/** The options of {@link scan}. */
export interface FullScanOptions extends ScanOptions {
  /**
   * Whether each checkout is there, by its path, for a process that may not look outside the root.
   */
  checkouts?: Record<string, Presence>;
  /**
   * The state folder. Without its log, a question that is answered but not yet archived stays owed.
   */
  state?: string;
}

/** The reading behind each scan. A scan itself is plain data, since the library hands it out. */
const readings = new WeakMap<Scan, { threads: Threads; circumstances: Circumstances }>();

/** Reads the front matter of every pending message and order. It changes nothing. */
export function scan(root: string, options: FullScanOptions): Scan {
  const { now, state, machine } = options;
  const pending = readPending(root, options);
  const circumstances = { now, ...readRecorded({ root, state, machine }) };
  const { log, logGaps = [] } = circumstances;
  const messages = [...messagesIn(pending), ...ordersIn(pending)];
  const { threads, ended } = readFromPending(root, messages, namesOf(pending), circumstances);
  for (const mailbox of ended.size > 0 ? inboxesIn(pending) : []) {
    mailbox.messages = mailbox.messages.filter((one) => !ended.has(one));
  }
  const mail = {
    ...pending,
    skipped: [
      ...pending.skipped,
      ...logGaps,
      ...ended.values().map(skippedAsEnded),
      ...collisionsIn(log ?? [], now),
      ...releasedAndEnded(pending),
    ],
    complete: pending.complete && logGaps.length === 0,
    ...log && { log },
  };
  readings.set(mail, { threads, circumstances });
  return mail;
}

/**
 * The threads of a scan. A caller of the library can give other snoozes than those in the scan's
 * state folder.
 */
export function threadsIn(mail: Scan, snoozes?: Snooze[]): Threads {
  const known = readings.get(mail);
  const isAsRead = snoozes === undefined ||
    JSON.stringify(snoozes) === JSON.stringify(known?.circumstances.snoozes ?? []);
  if (known && isAsRead) return known.threads;
  const messages = known?.threads.messages ?? [...messagesIn(mail), ...ordersIn(mail)];
  return new Threads(messages, namesOf(mail), { ...circumstancesIn(mail), snoozes });
}

/** The person's mail that asks for nothing, and is no follow-up in an open thread. */
export function personsNotices(mail: Scan, threads: Threads): Message[] {
  return (mail.person?.messages ?? []).filter((one) => !isDebt(one) && !threads.isFollowUp(one));
}

/** The log and the snoozes that a scan has read, for a deeper reading of the same moment. */
export function circumstancesIn(mail: Scan): Circumstances {
  return readings.get(mail)?.circumstances ?? { now: mail.now, log: mail.log };
}
