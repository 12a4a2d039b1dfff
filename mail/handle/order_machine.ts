// With a sync tool, two machines could both claim one order. So each mailbox's orders are assigned
// to one machine, and only that one may claim them.

import { CoordError, failure, usageError } from "../../core/errors.ts";
import { didYouMean } from "../../core/nearest.ts";
import { GapError } from "../../mailbox/gaps.ts";
import { ordersOf } from "../../mailbox/order_queue.ts";
import type { Skipped } from "../../mailbox/read_folder.ts";
import { isMachineName, listMachines } from "../../mailbox/sync/machines.ts";
import { lockMail } from "../../mailbox/write/move.ts";
import { nameInUse } from "../../workspace/machine.ts";
import type { LogEntry } from "../../workspace/state/log.ts";
import { readLog } from "../../workspace/state/read_log.ts";
import { record } from "../../workspace/state/record_acts.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { refuseAgents } from "../who/rights.ts";

/** What the machines' logs say of a mailbox's orders. */
interface Assignment {
  /** The machine that may claim them. */
  assignee?: string;
  /**
   * The orders that are claimed or have ended, by id. Their files may not have moved on this
   * machine yet.
   */
  taken: Map<string | undefined, LogEntry>;
  /** A log that could not be read, so that the other two fields may be incomplete. */
  gap?: Skipped;
}

/**
 * A hand-over counts only if it comes from the machine that had the orders, or was forced. A
 * machine whose sync is behind can hand over orders that it no longer has.
 */
function follows({ assignee = "", from, reason }: LogEntry, last?: string): boolean {
  return isMachineName(assignee) && (from === last || reason !== undefined);
}

/**
 * Reads the assignment from the logs. A machine logs a hand-over after its own claims, in the same
 * file. So the machine that takes over always learns of those claims too.
 */
function assignmentOf(workspace: Workspace, mailbox: string): Assignment {
  const { entries, gaps: [gap] } = readLog(workspace);
  const found: Assignment = { taken: new Map(), gap };
  for (const entry of entries.filter(({ to, machine }) => machine && to === mailbox)) {
    const { event, message } = entry;
    if (event === "assigned") {
      found.assignee = follows(entry, found.assignee) ? entry.assignee : found.assignee;
    } else if (["claimed", "done", "closed", "retracted"].includes(event)) {
      found.taken.set(message, entry);
    } else if (
      event === "reopened" ||
      (event === "returned" && found.taken.get(message)?.event === "claimed")
    ) {
      found.taken.delete(message);
    }
  }
  return found;
}

/** Refuses unless this machine may claim a mailbox's orders. Returns those that are taken. */
export function requireOrdersHere(workspace: Workspace, mailbox: string): Assignment["taken"] {
  const { machine, isSynced } = workspace;
  const { assignee, taken, gap } = assignmentOf(workspace, mailbox);
  if (assignee === undefined && !isSynced) return new Map();
  if (gap) {
    throw new GapError({
      ...gap,
      path: `cannot tell who takes the orders of ${mailbox} without ${gap.path}`,
    });
  }
  const command = `"coord init --orders-on ${machine ?? "MACHINE"}" in its checkout`;
  if (assignee === undefined) {
    throw failure(`no machine is chosen to take the orders of ${mailbox}`, `run ${command}`);
  }
  if (assignee !== machine) {
    throw failure(
      `the orders of ${mailbox} are taken on ${assignee} only`,
      `to change that, run ${command} on ${assignee}`,
    );
  }
  const clash = nameInUse(workspace);
  if (clash) throw new CoordError({ kind: "failed", ...clash });
  return taken;
}

/**
 * Assigns a mailbox's orders to this machine if nobody has them. A hook does not do so while orders
 * are pending, since another machine that has not synced yet may be claiming them.
 */
export function takeOrdersIfFree(workspace: Workspace, mailbox: string, isAsked?: boolean): void {
  const { root, machine, isSynced, clock } = workspace;
  if (!isSynced) return;
  const { assignee, gap } = assignmentOf(workspace, mailbox);
  if (assignee || gap || (!isAsked && ordersOf(root, mailbox, clock()).pending.length > 0)) return;
  record(workspace, [{ event: "assigned", to: mailbox, assignee: machine }]);
}

/** Hands a mailbox's orders to a machine. Only the one that has them can do that safely. */
export async function assignOrders(
  workspace: Workspace,
  { mailbox, to, force }: { mailbox: string; to: string; force?: boolean },
): Promise<void> {
  refuseAgents(workspace, "assign orders");
  const { root, machine, isSynced } = workspace;
  if (!isSynced) {
    throw usageError("without sync, orders can be taken on any machine", `see "coord config"`);
  }
  const machines = listMachines(root);
  if (!machines.includes(to)) {
    throw usageError(
      `no machine is called "${to}"`,
      didYouMean(to, machines, `there are ${machines.join(", ")}`),
    );
  }
  using _lock = await lockMail(root);
  const { assignee: from, gap } = assignmentOf(workspace, mailbox);
  if (gap && !force) throw new GapError(gap);
  if (from === to) return;
  if (from !== undefined && from !== machine && !force) {
    throw failure(
      `only ${from} can hand the orders of ${mailbox} over, since it may be claiming one now`,
      `run this on ${from}`,
      { name: "force" },
    );
  }
  record(workspace, [{
    event: "assigned",
    from,
    to: mailbox,
    assignee: to,
    reason: force ? "by force" : undefined,
  }]);
}
