import { CoordError, failureAfter, usageError } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN, mailboxTitle } from "../../mailbox/kinds.ts";
import { livingSuccessor, retiredError } from "../../mailbox/retirement.ts";
import { recordOfShown } from "../../mailbox/shown.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { makeInbox } from "../../mailbox/write/origin.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { worktreeOf, writtenAt } from "../landing/written_at.ts";
import type { Actor } from "../who/actor.ts";
import { askPerson, type Attended, canAsk } from "../who/consent.ts";
import { identifySender } from "../who/identify.ts";
import { addresseeOf } from "./addressee.ts";
import { hold, mustHold } from "./hold.ts";
import {
  type Asking,
  type Body,
  checkOptions,
  needlessDeadline,
  post,
  textOfBody,
} from "./letter.ts";
import type { Sent } from "./sent.ts";

const MOST_ADDRESSEES = 20;

export interface SendRequest extends Asking {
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

/**
 * The mailbox, or its successor if it was retired while the body was being typed. Refusing now
 * would lose that text.
 */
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

export interface SendToAllRequest extends Omit<SendRequest, "to"> {
  /** None for a broadcast. */
  to: string[];
  /** Is called for each copy that was sent, even if a later copy fails. */
  onSent?: (sent: Sent) => void;
}

/** The error for a failure after some copies were sent. It says who has a copy, and who has not. */
function partlySent(sent: Sent[], left: string[], error: unknown): CoordError {
  const have = sent.map((one) => `${mailboxTitle(one.mailbox)} has it as ${messageId(one)}`).join(
    ", ",
  );
  const names = left.map(mailboxTitle);
  const { problem, remedy, cause } = failureAfter(
    have,
    error,
    `to finish, send it again to ${names.join(", ")} alone`,
  );
  return new CoordError({
    kind: "failed",
    problem,
    remedy,
    cause,
    input: { name: "addressees", value: names.join("/") },
  });
}

/** Sends each addressee a copy of its own. All are checked before any gets one. */
export async function sendToAll(
  workspace: Attended,
  actor: Actor,
  request: SendToAllRequest,
): Promise<Sent[]> {
  const { root, signal } = workspace;
  const { create, subject, kind, due, options } = request;
  if (request.to.length > MOST_ADDRESSEES) {
    throw usageError(`there are over ${MOST_ADDRESSEES} addressees`, "send a broadcast");
  }
  const { mailbox: from, repository } = identifySender(workspace, actor);
  const named = request.to.length === 0
    ? [BROADCAST]
    : request.to.map((to) => addresseeOf(workspace, to, create));
  if (kind === "order" && named.includes(HUMAN)) {
    throw usageError("the person takes no orders", "send them a question");
  }
  if (!subject?.trim()) {
    throw usageError("a message needs a subject", "give one", { name: "subject" });
  }
  const replyExpected = kind === "question" && named[0] !== BROADCAST;
  checkOptions({ options, replyExpected });
  if (due !== undefined && !replyExpected && kind !== "order") throw needlessDeadline();
  const body = await textOfBody(request.body);

  const common = { from, subject, body, replyExpected, due, options, isOrder: kind === "order" };
  const inPerson = from === HUMAN || (common.isOrder && canAsk(workspace) && !request.draft);
  if (inPerson) {
    const letter = { ...common, inPerson, to: named.map(mailboxTitle).join(", ") };
    await askPerson(workspace, [], [{ act: "send", letter }]);
  }
  const shown = inPerson ? recordOfShown(root, []) : undefined;

  const place = writtenAt(worktreeOf(workspace, actor, from));

  const sent: Sent[] = [];
  using cleanUp = new DisposableStack();
  // `onSent` prints, which can block, so it runs after the lock is released.
  cleanUp.defer(() => sent.forEach((one) => request.onSent?.(one)));
  cleanUp.use(await lockMail(root, { signal }));
  const addressees = [...new Set(named.map((name) => unlessRetired(workspace, name)))];
  // The sender's inbox is created, so that an answer has somewhere to go.
  if (repository) makeInbox(root, from);
  for (const to of addressees) {
    const letter = { ...common, to, inPerson, shown, writtenAt: place };
    try {
      sent.push(
        mustHold(workspace, actor, letter, request.draft)
          ? hold(workspace, letter)
          : post(workspace, letter),
      );
    } catch (error) {
      throw sent.length === 0 ? error : partlySent(sent, addressees.slice(sent.length), error);
    }
  }
  return sent;
}

/** Sends a new message, and says where it lies. */
export async function send(
  workspace: Workspace,
  actor: Actor,
  request: SendRequest,
): Promise<Sent> {
  const [sent] = await sendToAll(workspace, actor, {
    ...request,
    to: request.to === undefined ? [] : [request.to],
  });
  return sent;
}
