// A draft's id stands for its message and a message's for its draft, so any printed id will do.
import { usageError } from "../core/errors.ts";
import { someOf } from "../core/words.ts";
import type { Examined } from "../drafts/examine.ts";
import { findMessage } from "../mailbox/find.ts";
import { messageId } from "../mailbox/id.ts";
import type { Message } from "../mailbox/message.ts";
import { readAudit } from "../state/audit.ts";
import type { Workspace } from "./workspace.ts";

function asPrefix(reference: string): string {
  if (reference.trim() === "") throw usageError(`the id is empty; "coord digest" shows ids`);
  return reference.toLowerCase().replace(/\.md$/, "");
}

function ambiguous(reference: string, ids: string[]): Error {
  return usageError(`"${reference}" fits several drafts; give one of ${someOf(ids, 5)}`);
}

/** The message that an id, a start of one, a file name, or a draft's id refers to. */
export function resolveMessage(
  { root, state }: Workspace,
  reference: string,
  prefer?: string,
): Message {
  const prefix = asPrefix(reference);
  const options = { now: Date.now(), prefer };
  const message = findMessage(root, reference, options);
  if (message) return message;
  const drafts = new Map(
    readAudit(state).entries.flatMap(({ draft, message }) =>
      draft?.startsWith(prefix) && message ? [[draft, message]] : []
    ),
  );
  if (drafts.size > 1) throw ambiguous(reference, [...drafts.keys()]);
  const [about] = drafts.values();
  const original = about && findMessage(root, about, options);
  if (original) return original;
  throw usageError(
    `no message has the id or file name "${reference}"; "coord inbox" and "coord digest" show ids`,
  );
}

/** The staged draft that a reference means, or that is about the message that it means. */
export function resolveDraft(
  workspace: Workspace,
  reference: string,
  drafts: Examined[],
): Examined {
  const prefix = asPrefix(reference);
  const matches = drafts.filter(({ id }) => id.startsWith(prefix));
  if (matches.length > 1) throw ambiguous(reference, matches.map(({ id }) => id));
  if (matches.length === 1) return matches[0];
  const message = findMessage(workspace.root, reference, { now: Date.now() });
  if (message) {
    const id = messageId(message);
    const draft = drafts.find((draft) => draft.message === id);
    if (draft) return draft;
    throw usageError(`message ${id} has no staged draft; "coord drafts explain ${id}" says why`);
  }
  const last = readAudit(workspace.state).entries.findLast(({ draft }) =>
    draft?.startsWith(prefix)
  );
  const problem = last && last.event !== "staged"
    ? `draft ${last.draft} was ${last.event} at ${last.at}${last.reason ? `: ${last.reason}` : ""}`
    : `no staged draft has the id "${reference}"`;
  throw usageError(`${problem}; "coord drafts" lists those that wait`);
}
