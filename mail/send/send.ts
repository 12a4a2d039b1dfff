import { usageError } from "../../core/errors.ts";
import { BROADCAST, mailboxKind } from "../../mailbox/kinds.ts";
import { livingSuccessor, retiredError } from "../../mailbox/retirement.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { makeInbox } from "../../mailbox/write/origin.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { identifySender } from "../who/identify.ts";
import { hold, mustHold } from "./hold.ts";
import { addresseeOf, type Body, post, textOfBody } from "./letter.ts";
import type { Sent } from "./sent.ts";

export interface SendRequest {
  /** Absent for a broadcast. */
  to?: string;
  /** Make the addressee's mailbox if there is none. */
  create?: boolean;
  subject?: string;
  body: Body;
  /** Only a question is debt. A broadcast is always a notice. */
  kind: "question" | "notice" | "order";
  /** Leave it for a person to release. */
  draft?: boolean;
}

/** The addressee may have been retired while the body was read. That text must not be lost. */
function unlessRetired({ root, warn }: Workspace, mailbox: string): string {
  const living = livingSuccessor(root, mailbox);
  if (living === undefined) throw retiredError(root, mailbox);
  if (living !== mailbox) {
    warn({
      problem: `${mailbox} was retired meanwhile`,
      remedy: `this goes to its successor, ${living}`,
    });
  }
  return living;
}

/** Sends a new message, and says where it lies. */
export async function send(
  workspace: Workspace,
  actor: Actor,
  request: SendRequest,
): Promise<Sent> {
  const { create, subject, kind } = request;
  const { mailbox: from, repository } = identifySender(workspace, actor);
  const named = request.to === undefined ? BROADCAST : addresseeOf(workspace, request.to, create);
  if (!subject?.trim()) {
    throw usageError("a message needs a subject", "give one", { name: "subject" });
  }
  const body = await textOfBody(request.body);
  using _lock = await lockMail(workspace.root);
  const to = unlessRetired(workspace, named);
  // So that an answer has somewhere to go.
  if (repository) makeInbox(workspace.root, from);
  const replyExpected = kind === "question" && mailboxKind(to).takesQuestions;
  const letter = { from, to, subject, body, replyExpected, isOrder: kind === "order" };
  return request.draft || mustHold(workspace, actor, from)
    ? hold(workspace, actor, letter)
    : post(workspace, letter);
}
