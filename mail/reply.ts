import { DAY } from "../core/duration.ts";
import { attempt, failure } from "../core/errors.ts";
import { makeFolder, statIfPresent } from "../core/files.ts";
import { lock } from "../core/lock.ts";
import { orNull } from "../core/measured.ts";
import { parseFrontMatter, renderMessage } from "../mailbox/front_matter.ts";
import { messageId } from "../mailbox/id.ts";
import {
  type Address,
  hopOf,
  isAutomatic,
  isDebt,
  type Message,
  pathOf,
  readBody,
} from "../mailbox/message.ts";
import { BROADCAST, senderSuffix, sentAt, stampOf } from "../mailbox/names.ts";
import { listMessages, readMessage } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import { move } from "../mailbox/write/move.ts";
import { type Letter, MAX_SUBJECT_LENGTH, send } from "./send.ts";

export type Answer = Pick<Letter, "from" | "to" | "body" | "replyExpected"> & { subject?: string };

export interface Replied {
  reply: Address;
  /** The last two sent nothing: `reply` is then the one that was there already. */
  outcome: "sent" | "follow-up" | "same text exists" | "other text exists";
}

/** This mailbox's replies to a message, wherever their reader has put them by now. */
function repliesTo(root: string, original: Message, { from, to }: Answer, now: number): Message[] {
  const id = messageId(original);
  const sent = sentAt(original.file);
  // No reply is older than its message, give or take a clock; this spares reading a whole archive.
  const earliest = sent.known ? stampOf(Math.min(sent.value, now) - DAY) : "";
  const names = readNames(root);
  return (["inbox", "archive"] as const).flatMap((folder) => {
    const path = `${root}/${to}/${folder}`;
    return attempt(`read ${path}`, () => listMessages(path))
      .filter(({ name }) => name >= earliest)
      .flatMap(({ name: file }) => {
        try {
          return readMessage(root, { mailbox: to, folder, file }, now) ?? [];
        } catch (error) {
          // One that is away may be this very reply.
          if (file.endsWith(senderSuffix(from))) throw failure(`read ${path}/${file}`, error);
          return [];
        }
      })
      .filter((reply) =>
        reply.header.inReplyTo === id && names.same(reply.header.from, from) && !isAutomatic(reply)
      );
  });
}

function letterOf(original: Message, answer: Answer): Letter {
  const asked = original.header.subject ?? "your message";
  const subject = (/^re:/i.test(asked) ? asked : `Re: ${asked}`).slice(0, MAX_SUBJECT_LENGTH);
  const hop = hopOf(original);
  return {
    ...answer,
    subject: answer.subject ?? subject,
    inReplyTo: messageId(original),
    // Starting again from 0 would let a loop go on.
    hop: hop.known ? String(hop.value + 1) : "unknown",
  };
}

function saysTheSame(
  root: string,
  earlier: Message,
  { subject, body, replyExpected }: Letter,
): boolean {
  const asWritten = parseFrontMatter(renderMessage({ subject: subject.trim() }, "")).header.subject;
  if (earlier.header.subject !== asWritten || isDebt(earlier) !== replyExpected) return false;
  // Its reader may be archiving it this instant.
  const text = orNull(readBody(root, earlier)) ??
    orNull(readBody(root, { ...earlier, folder: "archive" }));
  return text?.text.trimEnd() === body.trimEnd();
}

/** Delivers an answer, then archives the original. After a crash between the two, a retry only archives. */
export async function reply(
  root: string,
  original: Message,
  { now, retracted, ...answer }: Answer & { now: number; retracted: Set<string> },
): Promise<Replied> {
  makeFolder(`${root}/${answer.from}/inbox`);
  using _lock = await lock(`${root}/${answer.from}/inbox`, { holder: "another reply" });
  const isPending = original.folder === "inbox" && original.mailbox !== BROADCAST &&
    statIfPresent(pathOf(root, original)) !== undefined;
  const letter = letterOf(original, answer);
  const replies = repliesTo(root, original, answer, now).filter((one) =>
    !retracted.has(messageId(one))
  );
  const same = replies.find((one) => saysTheSame(root, one, letter));
  // Once the original is archived, a reply with new words is a follow-up rather than a retry.
  const earlier = same ?? (isPending ? replies[0] : undefined);
  const delivered = earlier ?? send(root, letter, { now });
  if (isPending) move(root, original, "archive");
  if (earlier) {
    return { reply: delivered, outcome: same ? "same text exists" : "other text exists" };
  }
  return { reply: delivered, outcome: replies.length > 0 ? "follow-up" : "sent" };
}
