// The sentences that tell an agent's session that something it was told earlier is no longer true.
import { ownerOf, worktreeName } from "../../mail/who/owner.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Folder, isPending, isRequest, type Message } from "../../mailbox/message.ts";
import { hasEnded, type MailStatus } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { endingText } from "../../questions/wording.ts";

/**
 * What a session was told of one message: that it was pending, and perhaps that it was to be
 * carried out.
 */
export interface Statement {
  message: Message;
  /** Where the message lay then. */
  folder: Folder;
  wasAuthorised: boolean;
  wasTaken?: boolean;
}

/** What has become of a request that the session's mailbox holds. */
function requestChange(
  { folder, wasAuthorised, wasTaken }: Statement,
  status: MailStatus,
  isOwnAct: boolean,
): string | undefined {
  const { state, thread } = status;
  if (state === "answered" || state === "done") {
    return isOwnAct ? undefined : `was ${endingText(status)}, so stop any work on it`;
  }
  const ending = hasEnded(status) ? `: it was ${endingText(status)}` : "";
  if (state === "closed" && isOwnAct) return undefined;
  if (wasAuthorised && !thread?.isAuthorised) {
    return `is no longer approved, so stop that work${ending}`;
  }
  if (ending) return `needs nothing more from you${ending}`;
  const owner = ownerOf(thread);
  const isNewlyTaken = thread?.kind === "order"
    ? folder === "orders" && status.message.folder === "orders/claimed"
    : owner !== undefined && !wasTaken;
  if (!isNewlyTaken || isOwnAct) return undefined;
  return `has been taken by another session${
    owner ? `, in the worktree ${worktreeName(owner)}` : ""
  }, so leave it`;
}

/** What has become of a message that asks for nothing. */
function replyChange(status: MailStatus, isOwnAct: boolean): string | undefined {
  const { message, retracted, role } = status;
  if (retracted) return `has been retracted, so do not act on that ${role}`;
  return role === "answer" && !isPending(message) && !status.copy && !isOwnAct
    ? "has been archived, so another session may have acted on that answer"
    : undefined;
}

/** Whether a tool call looks like one of coord's commands or MCP tools that change mail. */
export function changesMail(toolCall: string): boolean {
  return /coord\S*\s*(send|reply|done|order)/.test(toolCall);
}

/**
 * Whether the tool call that has just ended was the session's own act on a message's thread. That
 * command has then said what there is to say. An agent client does not tell coord's commands which
 * session runs them.
 */
function isActedOn(threads: Threads, message: Message, toolCall: string): boolean {
  if (!changesMail(toolCall)) return false;
  const messages = isRequest(message) ? threads.threadOf(message).messages : [message];
  return messages.some((one) => toolCall.includes(messageId(one)));
}

/** A line for each statement that is no longer true. */
export function changeLines(threads: Threads, statements: Statement[], toolCall: string): string[] {
  return statements.flatMap((statement) => {
    const { message } = statement;
    const status = threads.statusOf(message);
    const isOwnAct = isActedOn(threads, message, toolCall);
    const change = isRequest(message)
      ? requestChange(statement, status, isOwnAct)
      : replyChange(status, isOwnAct);
    return change ? [`coord: ${messageId(message)} ${change}.`] : [];
  });
}

/**
 * The line for a request of the session's own mailbox that was closed. No mail tells its asker of
 * that.
 */
export function closedLine(request: Message): string {
  return `coord: your request ${
    messageId(request)
  } was closed without an answer, so do not wait for one.`;
}
