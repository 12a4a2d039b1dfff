// The letter that a reply is sent as, once its route is known.
import { usageError } from "../../core/errors.ts";
import { shortened } from "../../core/words.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN } from "../../mailbox/kinds.ts";
import type { Message } from "../../mailbox/message.ts";
import { type Asking, checkOptions, type Letter, needlessDeadline, replyKeys } from "./letter.ts";
import { answersOriginal, type Route } from "./route.ts";

/** What the writer of a reply says, apart from the message that they name. */
export interface ReplyContent extends Asking {
  body: string;
  /** Default: the original's, after `Re:`. */
  subject?: string;
  /**
   * True to ask for an answer, and false to say that none is wanted. Absent if the writer has said
   * neither.
   */
  replyExpected?: boolean;
  /**
   * The number or the text of the option to answer with. The body is then a remark, and may be
   * empty.
   */
  choice?: number | string;
  /** An interim reply: the question stays owed. */
  keepOpen?: boolean;
  /** A person writes it at a terminal, whatever mailbox they act as. */
  inPerson?: boolean;
}

/** An option's number. A number that is in range is never taken for a text. */
function numberOfOption(question: Message, choice: number | string): number {
  const { options = [] } = question.header;
  const plain = (text: string): string => text.trim().toLowerCase().normalize();
  const typed = plain(`${choice}`);
  if (/^\d+$/.test(typed) && options[Number(typed) - 1] !== undefined) return Number(typed);
  const at = options.map(plain).indexOf(typed);
  if (at >= 0) return at + 1;
  const remedy = options.length > 0 ? `choose from 1 to ${options.length}` : "answer in words";
  throw usageError(`${messageId(question)} has no option ${shortened(`${choice}`, 40)}`, remedy);
}

function expectsReply(route: Route, { replyExpected, due }: Omit<ReplyContent, "body">): boolean {
  // A follow-up never expects a reply of its own, since its thread is already owed one.
  if (route.kind === "follow-up") return false;
  if (route.kind === "after the end") return replyExpected ?? due !== undefined;
  return replyExpected === true && route.to !== BROADCAST;
}

/** It throws if the content does not suit the route, as a choice does not suit a follow-up. */
export function replyLetter(route: Route, content: ReplyContent): Letter {
  const { original, from, to, onBehalfOf } = route;
  const keys = replyKeys(original);
  const { subject = keys.subject, body, due, options, keepOpen } = content;
  const followUp = !answersOriginal(route);
  if (followUp && (keepOpen || content.choice !== undefined)) {
    const own = "thread" in route ? route.thread.request : original;
    throw usageError(
      `${messageId(own)} is ${from}'s own message`,
      "only its addressee can answer it",
    );
  }
  const replyExpected = expectsReply(route, content);
  if (due !== undefined && !replyExpected && route.kind !== "follow-up") throw needlessDeadline();
  checkOptions({ options, replyExpected });
  return {
    ...keys,
    ...{ from, to, onBehalfOf, subject, body, replyExpected, followUp, due, options, keepOpen },
    choice: content.choice === undefined ? undefined : numberOfOption(original, content.choice),
    inPerson: content.inPerson || from === HUMAN,
  };
}
