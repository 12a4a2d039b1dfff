import type { Mailbox } from "../../mailbox/inboxes.ts";
import { isDebt } from "../../mailbox/message.ts";
import { readAbout } from "../../mailbox/root.ts";
import { scan } from "../../questions/from_inboxes.ts";
import {
  type ProgressOptions,
  requireRoot,
  scanOptionsOf,
  warnOfGaps,
  type Workspace,
} from "../../workspace/workspace.ts";

export interface MailboxEntry {
  name: string;
  /**
   * `gone` means that its checkout no longer exists, and `unknown` that this machine cannot check.
   */
  state: "claimed" | "unclaimed" | "gone" | "unknown" | "retired";
  path: string | null;
  /** The other machine that has its checkout, if this one has none. */
  machine?: string;
  successor: string | null;
  /** Null when the inbox could not be read whole. */
  pending: number | null;
  debt: number | null;
  /** Its description, from `coord init --about`. */
  about: string | null;
}

function stateOf(
  { retired, claimed, checkout = "unknown", machine, unreadable }: Mailbox,
): MailboxEntry["state"] {
  if (retired) return "retired";
  if (!claimed) return unreadable ? "unknown" : "unclaimed";
  return checkout === "present" || machine ? "claimed" : checkout;
}

/** Every mailbox, with its checkout and its counts. */
export function listMailboxEntries(
  workspace: Workspace,
  { onProgress }: ProgressOptions = {},
): { entries: MailboxEntry[]; complete: boolean } {
  requireRoot(workspace);
  const { mailboxes, skipped, complete } = scan(
    workspace.root,
    scanOptionsOf(workspace, { onProgress }),
  );
  warnOfGaps(workspace, skipped.filter(({ unreadable }) => unreadable));
  const entries = mailboxes.map((mailbox) => ({
    name: mailbox.name,
    state: stateOf(mailbox),
    path: mailbox.origin ?? null,
    machine: mailbox.machine,
    successor: mailbox.retired?.successor ?? null,
    pending: mailbox.gaps ? null : mailbox.messages.length,
    debt: mailbox.gaps ? null : mailbox.messages.filter(isDebt).length,
    about: readAbout(workspace.root, mailbox.name) ?? null,
  }));
  return { entries, complete };
}
