import { usageError } from "../../core/errors.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import type { Message } from "../../mailbox/message.ts";
import { readStillHeld } from "../../mailbox/outbox.ts";
import type { Fields } from "../../mailbox/render.ts";
import { addressName } from "../../mailbox/root.ts";
import { putInOutbox } from "../../mailbox/write/outbox.ts";
import { threadFingerprint } from "../../questions/changes.ts";
import { hasEnded } from "../../questions/status.ts";
import type { Threads } from "../../questions/threads.ts";
import { holdsAny } from "../../workspace/settings/hold.ts";
import type { Act } from "../../workspace/state/log.ts";
import { recordDone } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Actor } from "../who/actor.ts";
import { probableMailbox } from "../who/identify.ts";
import { isPersonPresent } from "../who/rights.ts";
import { addressOf, isRecent, type Letter, renderLetter } from "./letter.ts";
import type { Sent } from "./sent.ts";

// Holding a letter: it stays in its sender's outbox until a person releases it.

/**
 * The environment variable that `propose` sets for a drafting agent. Its value is the checkout's
 * path. Whatever such an agent sends is held.
 */
export const PROPOSING = "COORD_PROPOSING";

/**
 * Whether a letter waits for a person. A draft always does. So does mail that no person sends, if
 * `hold` lists its sender or the repository that it is sent from. Mail to the person never does.
 */
export function mustHold(
  workspace: Workspace,
  actor: Actor,
  { from, to }: Letter,
  isDraft?: boolean,
): boolean {
  const { agentMarker } = workspace;
  if (isDraft && from === HUMAN) {
    throw usageError("the person's own mail cannot be a draft", "send it when it is ready");
  }
  if (to === HUMAN) return false;
  if (isDraft || agentMarker === PROPOSING) return true;
  const around = (): string | undefined =>
    actor.folder && probableMailbox(workspace, { folder: actor.folder });
  return !isPersonPresent(workspace) && holdsAny(workspace, [from, around()]);
}

/**
 * Header keys for a held reply. At its release, they show whether the thread has changed or ended
 * since it was written.
 */
export function threadNotes(threads: Threads, original: Message): Fields {
  return {
    "drafted-after": threadFingerprint(threads, original),
    "had-ended": hasEnded(threads.statusOf(original)) ? "yes" : undefined,
  };
}

/**
 * Puts a letter in its sender's outbox. A recent identical one is not added again, since an agent
 * that sees no effect may retry. The caller locks the mail.
 */
export function hold(workspace: Workspace, letter: Letter): Sent {
  const { root, clock } = workspace;
  const { from, to, inReplyTo } = letter;
  const now = clock();
  const notes = {
    order: letter.isOrder ? "yes" : undefined,
    "drafted-by": workspace.agentName ?? "unknown",
    ...letter.notes,
  };
  const text = renderLetter(root, { ...letter, notes }, now);
  const undated = (whole: string): string => whole.replace(/^date: .*/m, "");
  const last = readStillHeld(root, from, now).findLast(({ header }) =>
    inReplyTo ? header.inReplyTo === inReplyTo : header.to === addressName(root, to)
  );
  const same = last && isRecent(last.message) && undated(last.text) === undated(text)
    ? last
    : undefined;
  const address = same?.message ?? addressOf(letter, now);
  if (!same) putInOutbox(root, from, address.file, text);
  const draft = messageId(address);
  const act: Act = { event: "held", draft, action: "written", from, to, message: inReplyTo };
  recordDone(workspace, `${draft} is held`, [act], Boolean(same));
  return { mailbox: to, folder: address.folder, file: address.file, isHeld: true };
}
