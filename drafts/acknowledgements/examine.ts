import { parseFrontMatter } from "../../mailbox/front_matter.ts";
import { messageId } from "../../mailbox/id.ts";
import { unreadableIn } from "../../mailbox/inboxes.ts";
import type { Message } from "../../mailbox/message.ts";
import type { Acknowledgements } from "./due.ts";
import { type Action, ACTIONS, REASONS } from "./select.ts";
import type { Intent, StagedFile } from "./staging.ts";
import { draftId } from "./words.ts";

/** A staged file, compared with the mail as it is now. */
export interface StagedAcknowledgement extends StagedFile {
  /**
   * Only `ready` can be released. The sweep withdraws `edited` and `stale`, and leaves alone
   * `unverified` (its mailbox cannot be read) and `interrupted` (a release is unfinished).
   */
  status: "ready" | "edited" | "stale" | "unverified" | "interrupted";
  /** Why it is not ready. */
  reason?: string;
  /**
   * The mailbox that owes the reply. If `original` is absent, this is only what the file's header
   * says.
   */
  from?: string;
  /**
   * The mailbox that waits for the reply. If `original` is absent, this too is only from the
   * header.
   */
  to?: string;
  /** Which acknowledgement it is. Absent if the file's name is not the id of any possible draft. */
  action?: Action;
  /** The id of the message that it is about. Absent whenever `action` is. */
  message?: string;
  /** That message, if it is still pending. */
  original?: Message;
}

type Subject = Pick<StagedAcknowledgement, "from" | "to" | "action" | "message" | "original">;

/**
 * Finds the message and action from which a staged file's id was derived. Anybody can edit the
 * header, so it serves only as a hint where to look first.
 */
function subjectOf({ id, text }: StagedFile, acknowledgements: Acknowledgements): Subject {
  const { from, to, inReplyTo = "" } = parseFrontMatter(text).header;
  const actionFor = (message: string): Action | undefined =>
    ACTIONS.find((action) => draftId(message, action) === id);
  const message = actionFor(inReplyTo) ? inReplyTo : acknowledgements.byId().keys().find(actionFor);
  if (message === undefined) return { from, to };
  const action = actionFor(message);
  const original =
    acknowledgements.mailbox(from)?.messages.find((one) => messageId(one) === message) ??
      acknowledgements.byId().get(message);
  if (original === undefined) return { from, to, action, message };
  const sender = acknowledgements.select(original).sender ?? to;
  return { from: original.mailbox, to: sender, action, message, original };
}

function statusOfStaged(
  file: StagedFile,
  { action, original }: Subject,
  acknowledgements: Acknowledgements,
): Pick<StagedAcknowledgement, "status" | "reason"> {
  if (action === undefined) return { status: "stale", reason: "it is about no pending message" };
  const wanted = original ? acknowledgements.about(original) : REASONS.archive;
  if (typeof wanted === "string") return { status: "stale", reason: wanted };
  if (wanted.id !== file.id) {
    return { status: "stale", reason: `the message now calls for "${wanted.action}"` };
  }
  return wanted.text === file.text ? { status: "ready" } : {
    status: "edited",
    reason: "it was edited, or a setting changed: its text is not what coord renders",
  };
}

/** Compares a staged file with the mail, and says whether it can still be sent. */
export function examine(
  file: StagedFile,
  acknowledgements: Acknowledgements,
  intents: Intent[],
): StagedAcknowledgement {
  const subject = subjectOf(file, acknowledgements);
  if (intents.some(({ draft }) => draft === file.id)) {
    return { ...file, ...subject, status: "interrupted", reason: "its release has not finished" };
  }
  const verdict = statusOfStaged(file, subject, acknowledgements);
  const mailbox = acknowledgements.mailbox(subject.from);
  if (
    verdict.status === "stale" && mailbox &&
    (mailbox.unreadable || unreadableIn(mailbox).length > 0)
  ) {
    return { ...file, ...subject, status: "unverified", reason: "its mailbox cannot be read" };
  }
  return { ...file, ...subject, ...verdict };
}

/** False for a draft that the next sweep will withdraw. */
export function stillWaits({ status }: StagedAcknowledgement): boolean {
  return status !== "stale" && status !== "edited";
}
