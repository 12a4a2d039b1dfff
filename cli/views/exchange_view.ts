// A thread as a person reads it before they act on it.
import { shortAge } from "../../core/duration.ts";
import { inert, inertLines, revealed, revealedLines } from "../../core/escape.ts";
import { paragraph } from "../../core/layout.ts";
import { orNull } from "../../core/measured.ts";
import { paint, type Screen } from "../../core/screen.ts";
import { counted, shortened } from "../../core/words.ts";
import { replyKeys } from "../../mail/send/letter.ts";
import {
  isInterim,
  isQuestion,
  type Message,
  optionLines,
  readBody,
  sourceText,
} from "../../mailbox/message.ts";
import { earlierMessages, ownMessages } from "../../questions/exchange.ts";
import type { Threads } from "../../questions/threads.ts";
import { cutToRows, quoted } from "./message_view.ts";

// Earlier threads of the conversation are shortened, except when the person is approving the
// request.
const MOST_EARLIER = 4;
const ROWS_OF_AN_EARLIER = 4;

export interface ExchangeViewOptions {
  root: string;
  threads: Threads;
  screen: Screen;
  /** Whether to show earlier threads in full, and spell out invisible characters. */
  isExact?: boolean;
  /** The messages that have come, or were retracted, since a draft was written. */
  news?: Message[];
}

function bodyLines(message: Message, { root, isExact }: ExchangeViewOptions): string[] {
  const body = orNull(readBody(root, message));
  const text = body?.text.replace(/^\s*\n/, "") ?? "";
  const lines = text.trim() === "" ? [] : isExact ? revealedLines(text) : inertLines(text);
  return body?.whole === false ? [...lines, "…"] : lines;
}

function subjectText({ header: { subject = "(no subject)" } }: Message, isExact?: boolean): string {
  return isExact ? revealed(subject) : inert(subject);
}

/** A message other than the request, under a line that says what it is and who wrote it. */
function labelledLines(
  message: Message,
  options: ExchangeViewOptions,
  lead: string = "",
): string[] {
  const { threads, screen, isExact } = options;
  const { role, retracted } = threads.statusOf(message);
  const { from = "?", draftedBy, subject = "", inReplyTo, commit } = message.header;
  const kind = !isQuestion(message) ? role : isInterim(message) ? "question back" : "question";
  const label = [
    `${lead}${kind} from ${shortened(from, 60)}`,
    draftedBy && `drafted by ${shortened(draftedBy, 40)}`,
    commit && kind === "answer" && `on ${sourceText(message.header)}`,
    `${shortAge(message.age)} ago`,
    retracted && "retracted",
  ].filter(Boolean).join(", ");
  const parent = threads.find(inReplyTo);
  const hasOwnSubject = subject !== "" && (!parent || subject !== replyKeys(parent).subject);
  return [
    ...paragraph(screen, `${label[0].toUpperCase()}${label.slice(1)}:`, lead ? "dim" : "magenta"),
    ...quoted([
      ...hasOwnSubject ? [subjectText(message, isExact)] : [],
      ...bodyLines(message, options),
      ...optionLines(message.header),
    ], screen),
  ];
}

function earlierLines(earlier: Message[], options: ExchangeViewOptions): string[] {
  const { screen, isExact } = options;
  const linesOf = (one: Message): string[] => labelledLines(one, options, "earlier ");
  if (isExact) return earlier.flatMap(linesOf);
  const left = earlier.length - MOST_EARLIER;
  return [
    ...left > 0 ? [paint(screen, "dim", `… ${counted(left, "earlier message")}: v shows all`)] : [],
    ...earlier.slice(-MOST_EARLIER)
      .flatMap((one) => cutToRows(linesOf(one), ROWS_OF_AN_EARLIER, screen, "v shows all")),
  ];
}

/**
 * A message's whole thread, under the exchange that led to it. The request's options come last,
 * beside the keys.
 */
export function exchangeLines(message: Message, options: ExchangeViewOptions): string[] {
  const { threads, screen, isExact, news = [] } = options;
  const [request, ...later] = ownMessages(threads, message);
  const isOld = (one: Message): boolean => !news.includes(one);
  const subject = quoted([subjectText(request, isExact)], { ...screen, colour: false });
  return [
    ...earlierLines(earlierMessages(threads, message).filter(isOld), options),
    ...subject.map((row) => paint(screen, "bold", row)),
    ...quoted(bodyLines(request, options), screen),
    ...later.filter(isOld).flatMap((one) => labelledLines(one, options)),
    ...news.length > 0 ? paragraph(screen, "Since it was drafted:", "magenta") : [],
    ...news.flatMap((one) => labelledLines(one, options)),
    ...quoted(optionLines(request.header), screen, "cyan"),
  ];
}
