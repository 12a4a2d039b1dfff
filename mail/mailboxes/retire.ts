import { despite, usageError } from "../../core/errors.ts";
import { shellWord } from "../../core/escape.ts";
import { counted } from "../../core/words.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { gapsOf, PENDING_FOLDERS, readHistory } from "../../mailbox/history.ts";
import type { Message } from "../../mailbox/message.ts";
import { livingSuccessor, readRetirement } from "../../mailbox/retirement.ts";
import { markRetired } from "../../mailbox/write/origin.ts";
import { type Act, recordActs } from "../../state/log.ts";
import { knownLog, unrecorded } from "../../state/read_log.ts";
import { requireRoot, type Workspace } from "../../state/workspace.ts";
import { type Forwarded, passAllOn } from "../handle/forward.ts";
import { addresseeOf } from "../send/letter.ts";
import { existingMailbox } from "../who/identify.ts";
import { refuseAgents } from "../who/rights.ts";

export interface Retired {
  mailbox: string;
  successor?: string;
  forwarded: Forwarded[];
}

function pendingMail({ root, clock }: Workspace, mailbox: string): Message[] {
  const history = readHistory(root, {
    now: clock(),
    mailboxes: [mailbox],
    folders: PENDING_FOLDERS,
  });
  const [gap] = gapsOf(history);
  if (gap) throw new GapError(gap);
  return history.messages;
}

/** Ends a mailbox, and forwards what is pending in it. Run again, it forwards what has come since. */
export async function retire(
  workspace: Workspace,
  request: { mailbox: string; to?: string },
): Promise<Retired> {
  refuseAgents(workspace, "mailbox retire");
  const { root } = workspace;
  const names = requireRoot(workspace);
  const mailbox = existingMailbox(names, request.mailbox);
  const earlier = readRetirement(root, mailbox);
  const named = request.to ?? (earlier && livingSuccessor(root, mailbox));
  if (names.same(named, mailbox)) {
    throw usageError(`${mailbox} cannot succeed itself`, "name another mailbox");
  }
  const successor = named && addresseeOf(workspace, existingMailbox(names, named));
  const { length } = pendingMail(workspace, mailbox);
  if (successor === undefined && length > 0) {
    const problem = `${mailbox} holds ${counted(length, "pending message")}`;
    throw usageError(problem, "handle that mail first", { name: "successor" });
  }
  // First, so that no more mail arrives behind the forwards.
  markRetired(root, mailbox, { successor });
  const acts: Act[] = [{ event: "retired", from: mailbox, to: successor }];
  recordActs(workspace, earlier ? unrecorded(acts, knownLog(workspace).entries) : acts);
  if (successor === undefined) return { mailbox, forwarded: [] };
  try {
    const forwarded = await passAllOn(workspace, pendingMail(workspace, mailbox), successor);
    return { mailbox, successor, forwarded };
  } catch (error) {
    throw despite(
      `${mailbox} is retired`,
      error,
      `"coord mailbox retire ${shellWord(mailbox)}" forwards what is left`,
    );
  }
}
