import type { Client } from "../../core/clients.ts";
import { baseName, parentOf } from "../../core/paths.ts";
import { counted } from "../../core/words.ts";
import { unseenBroadcasts } from "../../mail/read/inbox.ts";
import type { Actor } from "../../mail/who/actor.ts";
import { identify, isSender, projectAt } from "../../mail/who/identify.ts";
import { isStranger } from "../../mail/who/strangers.ts";
import {
  ALL_FOLDERS,
  HANDLED_FOLDERS,
  PENDING_FOLDERS,
  readHistory,
} from "../../mailbox/history.ts";
import { byId, messageId } from "../../mailbox/id.ts";
import { HUMAN, withPersonsMailbox } from "../../mailbox/kinds.ts";
import {
  type Address,
  type Folder,
  isRequest,
  type Message,
  relativePath,
  roleOf,
} from "../../mailbox/message.ts";
import { readNames } from "../../mailbox/root.ts";
import { circumstancesOf, readAround } from "../../questions/from_history.ts";
import { endingsIn } from "../../questions/recorded.ts";
import type { LogEntry } from "../../workspace/state/log.ts";
import { writeRecord } from "../../workspace/state/record.ts";
import { lockSessions } from "../../workspace/state/sessions.ts";
import {
  logStamp,
  pendingFiles,
  readTold,
  type Resumable,
  sessionPath,
  type Told,
} from "../../workspace/state/told.ts";
import { requireRoot, type Workspace } from "../../workspace/workspace.ts";
import type { AgentCommand } from "../teaching.ts";
import { changeLines, changesMail, closedLine, type Statement } from "./changes.ts";
import { hookOutput, noticeLines, quotedName } from "./notice.ts";

// A clean-up can close hundreds, and an agent client cuts what a hook says.
const MOST_CHANGES = 30;
const MOST_IDS = 50;

/** One call of the news hook, which tells a running session what has changed in its mail. */
export interface NewsRequest {
  host: Client;
  session: string;
  /** The client's name for the hook's event. */
  event: string;
  /**
   * The path of the new file, for Claude Code's FileChanged event. Only the person sees that
   * event's output.
   */
  appeared?: string;
  command: AgentCommand;
  /** The paths of the person's mail for which a notification has already been sent. */
  notified: string[];
  /** The tool call that has just ended, with its output, as JSON. */
  toolCall: string;
}

function mailboxOf(workspace: Workspace, actor: Actor): string | null {
  const acting = "mailbox" in actor
    ? identify(workspace, actor)
    : projectAt(workspace, actor.folder);
  return acting && !acting.otherOwner && !acting.doubt && !isStranger(workspace, acting)
    ? acting.mailbox
    : null;
}

/** The same for a message in any folder of its mailbox. */
function nameOf(path: string): string {
  return `${path.split("/")[0]}/${baseName(path)}`;
}

/** The pending messages at some paths. */
function readPendingAt(workspace: Workspace, mailbox: string, paths: Set<string>): Message[] {
  const wanted = (address: Address): boolean => paths.has(relativePath(address));
  const query = { now: workspace.clock(), mailboxes: [mailbox], folders: PENDING_FOLDERS, wanted };
  return [
    ...readHistory(workspace.root, query).messages,
    ...unseenBroadcasts(workspace, mailbox).messages.filter(wanted),
  ];
}

/**
 * What a session was told of the messages that may have changed since: those that have moved, and
 * those that were approved.
 */
function statementsToCheck(workspace: Workspace, told: Told, present: Set<string>): Statement[] {
  const paths = told.files.filter((path) => !present.has(path) || told.approved.includes(path));
  const byName = new Map(paths.map((path) => [nameOf(path), path]));
  const { messages } = readHistory(workspace.root, {
    now: workspace.clock(),
    mailboxes: [...new Set(paths.map((path) => path.split("/")[0]))].filter((name) =>
      name !== HUMAN
    ),
    folders: ALL_FOLDERS,
    wanted: ({ mailbox, file, sentAs = file }) => byName.has(`${mailbox}/${sentAs}`),
  });
  return [...byId(messages).values()].map((message) => {
    const path = byName.get(`${message.mailbox}/${message.sentAs ?? message.file}`)!;
    const folder = parentOf(path).slice(message.mailbox.length + 1) as Folder;
    return {
      message,
      folder,
      wasAuthorised: told.approved.includes(path),
      wasTaken: told.taken?.includes(path),
    };
  });
}

/** The messages that some log entries have closed or retracted. */
function messagesEndedBy({ root, clock }: Workspace, entries: LogEntry[]): Message[] {
  const ids = new Set(entries.map(({ message }) => message));
  const { all } = readNames(root);
  return readHistory(root, {
    now: clock(),
    mailboxes: withPersonsMailbox(all).filter((name) => entries.some(({ to }) => to === name)),
    folders: HANDLED_FOLDERS,
    wanted: (address) => ids.has(messageId(address)),
  }).messages;
}

/**
 * Compares a mailbox's threads with what a session was last told. Returns what to say, and what it
 * has then been told.
 */
function compare(
  workspace: Workspace,
  told: Told & { mailbox: string },
  { command, toolCall }: NewsRequest,
): { lines: string[]; told: Told } {
  const { root } = workspace;
  const { mailbox } = told;
  // The log's stamp is taken before the mail is read, so that a change in between is noticed next
  // time.
  const stamp = logStamp(workspace);
  const files = pendingFiles(root, mailbox);
  const present = new Set(files);
  const circumstances = circumstancesOf({ ...workspace, warn() {} });
  const statements = statementsToCheck(workspace, told, present);
  const untold = readPendingAt(workspace, mailbox, present.difference(new Set(told.files)));
  const everApproved = new Set(
    circumstances.log?.filter(({ event }) => event === "approved" || event === "confirmed")
      .map(({ message }) => message),
  );
  const mayBeApproved = readPendingAt(
    workspace,
    mailbox,
    new Set(files.filter((path) => everApproved.has(messageId({ mailbox, file: baseName(path) })))),
  ).filter(isRequest);
  const endings = endingsIn(circumstances);
  const ended = messagesEndedBy(
    workspace,
    endings.slice(told.endings ?? endings.length)
      .filter(({ event, to }) => (event === "retracted") === (to === mailbox)),
  );
  // The session may have read an answer with "coord wait" before any hook told it of that answer.
  const stated = byId(statements.map(({ message }) => message));
  for (const message of ended) {
    const isUntoldAnswer = message.mailbox === mailbox && roleOf(message) === "answer" &&
      !stated.has(messageId(message));
    if (isUntoldAnswer) statements.push({ message, folder: "inbox", wasAuthorised: false });
  }
  const ownEnded = ended.filter((one) => isRequest(one) && isSender(workspace, mailbox, one));

  const seeds = [
    ...statements.map(({ message }) => message),
    ...untold,
    ...mayBeApproved,
    ...ownEnded,
  ];
  const { threads } = readAround(root, seeds, circumstances);
  const authorised = mayBeApproved.filter((one) => threads.statusOf(one).thread?.isAuthorised);
  const wasAuthorised = new Set(told.approved.map(nameOf));
  const news = [
    ...byId([
      ...untold.filter(({ folder }) => folder !== "orders/claimed"),
      ...authorised.filter((one) => !wasAuthorised.has(nameOf(relativePath(one)))),
    ]).values(),
  ];
  const approved = authorised.map(relativePath);
  const taken = authorised.filter((one) => threads.threadOf(one).owner).map(relativePath);
  return {
    lines: [
      ...changeLines(
        threads,
        statements.sort((a, b) => Number(b.wasAuthorised) - Number(a.wasAuthorised)),
        toolCall,
      ).slice(0, MOST_CHANGES),
      ...ownEnded.filter((one) => threads.statusOf(one).state === "closed").slice(0, MOST_CHANGES)
        .map(closedLine),
      ...news.length > 0
        ? [`${summaryOf(news, mailbox)}:`, ...noticeLines(root, news, threads, command)]
        : [],
    ],
    told: { mailbox, files, approved, taken, stamp, endings: endings.length },
  };
}

function summaryOf(messages: Message[], mailbox: string): string {
  return `coord: ${counted(messages.length, "new message")} for ${quotedName(mailbox)}`;
}

/**
 * Notes the ids in a tool call that has sent mail or taken work, so that this session can be
 * resumed for them.
 */
function withIdsOf(toolCall: string, session: Resumable): Resumable {
  const ids = changesMail(toolCall) && toolCall.match(/(?<=\\n|\b)[0-9a-f]{12}\b/g) || [];
  return { ...session, ids: [...new Set([...session.ids, ...ids])].slice(-MOST_IDS) };
}

/** The hook's output: what has changed since this session was last told, or nothing. */
export function tellNews(workspace: Workspace, actor: Actor, request: NewsRequest): string {
  const { root, state } = workspace;
  const { session, event, appeared, notified } = request;
  requireRoot(workspace);
  // A client runs tools in parallel, so several of these hooks can run at once.
  using _lock = lockSessions(workspace);
  const path = sessionPath(state, session);
  const before: Told = readTold(path) ?? { mailbox: null, files: [], approved: [] };
  const mailbox = before.mailbox ?? mailboxOf(workspace, actor);
  if (appeared !== undefined) {
    if (mailbox === null) return "";
    const untold = new Set(pendingFiles(root, mailbox)).difference(new Set(before.files));
    const messages = readPendingAt(workspace, mailbox, untold);
    const isNews = messages.some((message) => appeared.endsWith(relativePath(message)));
    return isNews
      ? `${JSON.stringify({ systemMessage: `${summaryOf(messages, mailbox)}.` })}\n`
      : "";
  }
  const { lines, told } = mailbox === null
    ? { lines: [], told: { ...before, files: [] } }
    : compare(workspace, { ...before, mailbox }, request);
  // The record is written before the output. Otherwise news that cannot be recorded would repeat
  // after every tool call.
  writeRecord(path, {
    ...told,
    files: [...told.files, ...notified],
    session: before.session && withIdsOf(request.toolCall, before.session),
  });
  const additionalContext = lines.join("\n");
  return additionalContext && hookOutput(request.host, { hookEventName: event, additionalContext });
}
