import { orNull } from "../core/measured.ts";
import { messageId } from "../mailbox/id.ts";
import type { Message } from "../mailbox/message.ts";
import { sentAt } from "../mailbox/names.ts";
import type { LogEntry } from "../state/log.ts";
import { readLog } from "../state/read_log.ts";
import type { Workspace } from "../state/workspace.ts";

// What only the log can tell of a question, since the mail itself looks the same either way.

const EVENTS = /"(closed|retracted|reopened|snoozed|confirmed)"/;

/** The entries that bear on a question's state. */
export function readQuestionLog(places: Pick<Workspace, "root" | "state">): LogEntry[] {
  return readLog(places, EVENTS).entries.filter(({ event }) => EVENTS.test(`"${event}"`));
}

/** Undefined where it cannot be read, as in a sandbox. Mail must go on without it. */
export function questionLogIfReadable(
  places: Pick<Workspace, "root" | "state">,
): LogEntry[] | undefined {
  try {
    return readQuestionLog(places);
  } catch {
    return undefined;
  }
}

/** The last closing or retraction among one id's entries that no reopening has undone. */
export function endingIn(entries: LogEntry[]): "closed" | "retracted" | undefined {
  const endings: ("closed" | "retracted")[] = [];
  for (const { event } of entries) {
    if (event === "closed" || event === "retracted") endings.push(event);
    if (event === "reopened") endings.pop();
  }
  return endings.at(-1);
}

/** Of some messages in the order sent, those that came after an entry. It names the others. */
export function laterThan({ at, after }: LogEntry, messages: Message[]): Message[] {
  if (after !== undefined) return messages.filter((one) => !after.includes(messageId(one)));
  // 03eac56 wrote only the second. The first message of all came before the act, if within that.
  return messages.filter(({ file }, i) =>
    (orNull(sentAt(file)) ?? 0) >= Date.parse(at) + Number(i === 0)
  );
}

/** The `after` of a new entry. */
export function idList(messages: Message[]): string {
  return messages.map(messageId).join(" ");
}
