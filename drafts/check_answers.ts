// Asks git about an answer that was sent: whether its work has landed, and whether the files that
// it mentions have changed.

import { orNull } from "../core/measured.ts";
import { landingFinder } from "../mail/landing/landing.ts";
import { type Message, readBody } from "../mailbox/message.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import { whereIs } from "../mailbox/presence.ts";
import { readNames } from "../mailbox/root.ts";
import type { Landing, MailStatus } from "../questions/status.ts";
import type { Thread } from "../questions/thread.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { changesNamedIn } from "./code/changes.ts";
import { codeFinder } from "./code/drafted_from.ts";

/**
 * Returns a function that adds those facts to the status of an answer, or of the request that it
 * answers.
 */
export function answerChecker(
  workspace: Workspace,
): <Status extends MailStatus>(status: Status) => Status {
  const findCode = codeFinder(workspace);
  const findLanding = landingFinder(workspace);
  const landings = new Map<Thread, Landing | undefined>();
  let names: MailboxNames | undefined;

  const changedFilesOf = (answer: Message): string[] | undefined => {
    const { from, branch, commit } = answer.header;
    const mailbox = commit && (names ??= readNames(workspace.root)).find(from);
    if (!mailbox) return undefined;
    const { path, machine } = whereIs(workspace, mailbox) ?? {};
    const code = findCode({ mailbox, branch, commit, checkout: machine ? undefined : path });
    const body = orNull(readBody(workspace.root, answer))?.text ?? "";
    return orNull(changesNamedIn(body, code))?.map(({ path }) => path);
  };

  return (status) => {
    const { message, thread = status.answered } = status;
    const isReply = message.header.inReplyTo !== undefined && !message.header.followUp;
    const answer = status.thread?.answer ?? (isReply ? message : undefined);
    return {
      ...status,
      landing: thread && landings.getOrInsertComputed(thread, findLanding),
      changedFiles: answer && changedFilesOf(answer),
    };
  };
}
