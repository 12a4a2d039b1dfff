// What the log and the snoozes say of each message. The mail itself looks the same either way.
import { orNull } from "../core/measured.ts";
import { baseName } from "../core/paths.ts";
import { messageId } from "../mailbox/id.ts";
import { isOrder, type Message } from "../mailbox/message.ts";
import { sentAt } from "../mailbox/names.ts";
import type { LogEntry } from "../workspace/state/log.ts";
import type { Conversations } from "./conversations.ts";
import type { Recorded } from "./recorded.ts";

/** What the state of a thread depends on, besides the mail. */
export interface Circumstances extends Recorded {
  now: number;
}

/** Events that neither end nor renew a snooze or an approval. */
const INCIDENTAL = new Set([
  "confirmed",
  "acknowledged",
  "claimed",
  "returned",
  "accepted",
  "unaccepted",
]);

/** Of some messages in the order sent, those that came after a log entry. */
export function sentAfter({ at, after }: LogEntry, messages: Message[]): Message[] {
  if (after !== undefined) return messages.filter((one) => !after.includes(messageId(one)));
  // An entry without an `after` list has only its time, in whole seconds. Within that second, only
  // the first message counts as earlier.
  return messages.filter(({ file }, i) =>
    (orNull(sentAt(file)) ?? 0) >= Date.parse(at) + Number(i === 0)
  );
}

/** The `after` of a new log entry: the messages that came before it. */
export function idList(messages: Message[]): string {
  return messages.map(messageId).join(" ");
}

/** An index of the log and the snoozes. */
export class Events {
  readonly now: number;
  /** False if the log cannot be read, as in a sandbox. */
  readonly isReadable: boolean;
  /** False if some of another machine's log could not be read. */
  readonly isWhole: boolean;
  readonly #mail: Conversations;
  readonly #entries: Map<string | undefined, LogEntry[]>;
  /**
   * The end of each snooze, by mailbox and file name, which stay the same when an order is claimed.
   */
  readonly #snoozeEnds: Map<string, number>;
  readonly #hasHash: Recorded["hasHash"];

  constructor(
    mail: Conversations,
    { now, log, logGaps = [], snoozes = [], hasHash }: Circumstances,
  ) {
    this.now = now;
    this.isReadable = log !== undefined;
    this.isWhole = logGaps.length === 0;
    this.#mail = mail;
    this.#entries = Map.groupBy(log ?? [], ({ message }) => message);
    this.#snoozeEnds = new Map(
      snoozes.map((
        { path, until },
      ) => [`${path.split("/")[0]}/${baseName(path)}`, Date.parse(until)]),
    );
    this.#hasHash = hasHash;
  }

  #entriesOn(message: Message): LogEntry[] {
    return this.#entries.size > 0 && this.#entries.get(this.#mail.idOf(message)) || [];
  }

  #decisionsOn(message: Message): LogEntry[] {
    return this.#entriesOn(message).filter(({ event }) => !INCIDENTAL.has(event));
  }

  #snoozeEndOf({ mailbox, file }: Message): number | undefined {
    return this.#snoozeEnds.size > 0 ? this.#snoozeEnds.get(`${mailbox}/${file}`) : undefined;
  }

  /** Whether there is any log entry or snooze for a message. */
  concern(message: Message): boolean {
    return this.#entriesOn(message).length > 0 || this.#snoozeEndOf(message) !== undefined;
  }

  /** The last closing or retraction of a message that no reopening has undone. */
  endingOf(message: Message): "closed" | "retracted" | undefined {
    const endings: ("closed" | "retracted")[] = [];
    for (const { event, turn } of this.#entriesOn(message)) {
      if (event === "closed" || event === "retracted") endings.push(event);
      // Two machines can each have ended it, and one reopening undoes both.
      if (event === "reopened") endings.splice(turn ? 0 : -1);
      // A closing that was interrupted leaves an order pending, and its agent can still finish it.
      if (event === "done") endings.length = 0;
    }
    return endings.length > 0 && this.#mail.ownsItsId(message) ? endings.at(-1) : undefined;
  }

  /** Whether a message was retracted, here or where it was forwarded to. */
  isRetracted(message: Message): boolean {
    return this.endingOf(this.#mail.latest(message)) === "retracted";
  }

  /** The last reopening of a request, or of an original that it was forwarded from. */
  reopeningOf(request: Message): LogEntry | undefined {
    return this.#mail.withOriginals(request).flatMap((one) => this.#entriesOn(one).toReversed())
      .find(({ event }) => event === "reopened");
  }

  /** The entry that says that an order is done. */
  doneEntryOf(order: Message): LogEntry | undefined {
    return this.#entriesOn(order).findLast(({ event }) => event === "done");
  }

  /**
   * The log entry that confirms that the person wrote a message. The file may have changed since.
   */
  confirmationOf(message: Message): LogEntry | undefined {
    return this.#entriesOn(message).findLast(({ event }) => event === "confirmed");
  }

  /** Whether the person wrote a message, and its file is unchanged. */
  isByPerson(message: Message): boolean {
    const hash = this.confirmationOf(message)?.hash;
    return hash !== undefined && this.#hasHash?.(message, hash) === true;
  }

  /** The approvals of a request since it last ended, or since an approval was last taken back. */
  approvalsOf(request: Message): LogEntry[] {
    const entries = this.#decisionsOn(request).filter(({ event }) => event !== "snoozed");
    return entries.slice(entries.findLastIndex(({ event }) => event !== "approved") + 1);
  }

  /**
   * The entries by which the person has asked for a request to be carried out, oldest first. It is
   * empty if they have taken that back. Unlike `approvalsOf`, it outlasts the thread's end.
   */
  assignmentsOf(request: Message): LogEntry[] {
    const entries = this.#entriesOn(request).filter(({ event, machine }) =>
      !machine && (event.endsWith("approved") || (event === "confirmed" && isOrder(request)))
    );
    // An entry without `shown` means that the person took the approval back. One that only lapsed
    // still has that list.
    const takenBack = entries.findLastIndex(({ shown }) => shown === undefined);
    return entries.filter(({ event }, i) => i > takenBack || event === "confirmed");
  }

  claimsOf(request: Message): LogEntry[] {
    return this.#entriesOn(request).filter(({ event }) => event === "claimed");
  }

  /**
   * The last entry of one kind, unless an entry of another kind, or a reopening, has come since.
   */
  standing(
    request: Message,
    event: LogEntry["event"],
    opposite: LogEntry["event"],
  ): LogEntry | undefined {
    const last = this.#entriesOn(request).findLast((entry) =>
      [event, opposite, "reopened"].includes(entry.event)
    );
    return last?.event === event ? last : undefined;
  }

  /** The ids of the notes that the person has sent with any approval of a request. */
  approvalNoteIds(request: Message): string[] {
    return this.#entriesOn(request).filter(({ event }) => event.endsWith("approved"))
      .flatMap(({ delivered }) => delivered ?? []);
  }

  /**
   * A request's snooze, with those of its follow-ups that came after it. An approval or an ending
   * cancels it.
   */
  snoozeOf(
    request: Message,
    followUps: Message[],
  ): { until: number; later: Message[] } | undefined {
    const until = this.#snoozeEndOf(request);
    if (until === undefined) return undefined;
    const decisions = this.#decisionsOn(request);
    const at = decisions.findLastIndex(({ event }) => event === "snoozed");
    // Taking back an approval that the snooze has suspended leaves the snooze alone.
    const isOver = decisions.slice(at + 1).some(({ event, shown }) =>
      event !== "unapproved" || shown
    );
    if (isOver) return undefined;
    if (!this.isReadable) return { until, later: [] };
    return { until, later: at < 0 ? followUps : sentAfter(decisions[at], followUps) };
  }

  /**
   * A sync tool can leave a message in both the inbox and the archive. It counts as archived,
   * unless it was last reopened.
   */
  isLeftover(message: Message): boolean {
    return message.isArchivedToo === true &&
      this.#decisionsOn(message).findLast(({ event }) => !/snoozed|approved/.test(event))?.event !==
        "reopened";
  }
}
