// Finds the agent session that was waiting for a repository's work. Only sessions that the hooks
// have recorded are candidates, so mail can never supply a session id or a folder.

import { orNull } from "../core/measured.ts";
import { SECOND } from "../core/time.ts";
import type { Work } from "../mail/board/work.ts";
import { probableMailbox } from "../mail/who/identify.ts";
import { worktreesOf } from "../mailbox/git.ts";
import { messageId } from "../mailbox/id.ts";
import type { Message } from "../mailbox/message.ts";
import { threadsOf } from "../questions/from_history.ts";
import { isOpen } from "../questions/thread.ts";
import { gitIfAny, gitOfMailbox } from "../workspace/git/command.ts";
import { sessionsOf } from "../workspace/state/sessions.ts";
import type { Resumable } from "../workspace/state/told.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Something that a session did: ask a question, take a request, or answer one. */
interface Trace {
  id: string;
  worktree?: string;
  /** When, in milliseconds since the epoch. */
  at: number;
}

const SESSION_ID = /^\w[\w.-]{0,200}$/;

/**
 * The most telling first: the questions that have their answers, and then the work that was begun.
 */
function tracesOf(
  workspace: Workspace,
  { mailbox, answers, requests, taken, unlanded }: Work,
): Trace[] {
  const now = workspace.clock();
  const threads = threadsOf(workspace, [
    ...answers,
    ...[...requests, ...taken].map(({ request }) => request),
  ]);
  const traceOf = (id: string, { header, age }: Message): Trace => (
    { id, worktree: header.worktree, at: now - (orNull(age) ?? 0) }
  );
  const questions = answers.flatMap((answer) => threads.find(answer.header.inReplyTo) ?? []);
  const begun = [
    ...unlanded,
    ...[...taken, ...requests].map(({ request }) => threads.threadOf(request)),
  ]
    .filter((thread) => thread.work && (thread.isAuthorised || !isOpen(thread)));
  return [
    ...questions.map((question) => traceOf(messageId(question), question)),
    ...begun.flatMap(({ request, messages, owner, work }): Trace[] => {
      const id = messageId(request);
      const reply = messages.findLast(({ header }) =>
        header.worktree && threads.names.same(header.from, mailbox)
      );
      if (owner) return [{ id, worktree: owner, at: now }];
      if (work?.ended) return [{ id, worktree: work.ended.worktree, at: work.ended.at }];
      return reply ? [traceOf(id, reply)] : [];
    }),
  ];
}

/** Whether a folder still exists, and still belongs to a mailbox. */
function belongsTo(
  workspace: Workspace,
  folder: string | undefined,
  mailbox: string,
): folder is string {
  return folder !== undefined && probableMailbox(workspace, { folder }) === mailbox;
}

/**
 * The session that was waiting, if one is on record. Otherwise it is the worktree in which the work
 * was done, if git lists that as one of the repository's.
 */
export function waitingPlace(
  workspace: Workspace,
  work: Work,
): { session?: Resumable; worktree?: string } {
  const sessions = sessionsOf(workspace.state, work.mailbox)
    .filter(({ id, cwd }) => SESSION_ID.test(id) && belongsTo(workspace, cwd, work.mailbox));
  const traces = tracesOf(workspace, work);
  for (const { id, worktree, at } of traces) {
    // A message's time is in whole seconds.
    const session = sessions.find(({ ids }) => ids.includes(id)) ??
      sessions.find(({ cwd, began }) =>
        began < at + SECOND && worktree && gitIfAny(workspace, cwd)?.top === worktree
      );
    if (session) return { session, worktree: session.cwd };
  }
  const git = gitOfMailbox(workspace, work.mailbox);
  const linked = git ? worktreesOf(git.gitDir) : [];
  const { worktree } = traces.find(({ worktree = "" }) => linked.includes(worktree)) ?? {};
  return belongsTo(workspace, worktree, work.mailbox) ? { worktree } : {};
}
