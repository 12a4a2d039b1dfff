import { isInert } from "../../core/escape.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN } from "../../mailbox/kinds.ts";
import { hopOf, isAutomatic, isDebt, isQuestion, type Message } from "../../mailbox/message.ts";
import { isReserved } from "../../mailbox/names.ts";
import { isAttended, namesOf } from "../../mailbox/scan.ts";
import { conflictOriginal } from "../../mailbox/sync/copies.ts";
import type { Scan } from "../../questions/from_inboxes.ts";
import type { Threads } from "../../questions/threads.ts";
import type { Policy } from "../../workspace/settings/policy.ts";
import { type Facts, select, type Selection } from "./select.ts";

/** The acknowledgement that was chosen for a message, or the reason for none. */
export type Selected = Selection & {
  /** The sender's mailbox as listed on disk, if it has one. */
  sender?: string;
};

function placeOf({ mailbox, folder }: Message): Facts["place"] {
  if (mailbox === BROADCAST) return "broadcast";
  if (mailbox === HUMAN) return "person";
  return folder === "inbox" || folder === "archive" ? folder : "order";
}

function senderKind({ mailbox, header }: Message, sender: string | undefined): Facts["sender"] {
  if (header.from === undefined) return "missing";
  if (isReserved(header.from) || sender === HUMAN) return "reserved";
  if (sender === undefined) return "stranger";
  return sender.normalize() === mailbox.normalize() ? "self" : "mailbox";
}

/**
 * Returns a function that chooses the acknowledgement for a message. It reduces the message to
 * `Facts` first, so that none of the message's text can reach an acknowledgement.
 */
export function selectorFor(
  scan: Scan,
  policy: Policy,
  threads: Threads,
  drafted: Set<string>,
): (message: Message) => Selected {
  const { mailboxes } = scan;
  const names = namesOf(scan);
  const claimed = new Set(mailboxes.filter(isAttended).map(({ name }) => name));
  const retired = new Set<string | undefined>(
    mailboxes.filter(({ retired }) => retired).map(({ name }) => name),
  );
  const unsafe = new Set<string | undefined>(names.all.filter((name) => !isInert(name)));
  const optedOut = new Set<string | undefined>(
    names.all.filter((name) => policy.noDrafts.some((listed) => names.same(listed, name))),
  );
  return (message) => {
    const { mailbox, header: { from, to } } = message;
    const sender = names.find(from);
    const thread = isQuestion(message) ? threads.threadOf(message) : undefined;
    const selection = select({
      place: placeOf(message),
      malformed: message.flaw !== undefined,
      conflictCopy: conflictOriginal(message.file) !== undefined,
      debt: isDebt(message),
      automatic: isAutomatic(message),
      hop: hopOf(message),
      age: message.age,
      sender: retired.has(sender) ? "retired" : senderKind(message, sender),
      misaddressed: to !== undefined && !names.same(to, mailbox),
      unsafeName: unsafe.has(mailbox) || unsafe.has(sender),
      optedOut: optedOut.has(mailbox) || optedOut.has(sender),
      claimed: claimed.has(mailbox),
      snoozed: thread?.state === "snoozed",
      spokenFor: thread?.state === "approved" || thread?.waitsOn === "asker" ||
        (drafted.size > 0 && drafted.has(messageId(message))),
    }, policy);
    return selection.action
      ? { action: selection.action, sender }
      : { reason: selection.reason, sender };
  };
}
