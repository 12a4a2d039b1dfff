// Maintains this machine's record among those that share the root.

import { createFile, randomHex } from "../core/atomic.ts";
import type { Complaint } from "../core/errors.ts";
import { exists, readTextIfPresent } from "../core/files.ts";
import { lockBriefly } from "../core/lock.ts";
import { GapError } from "../mailbox/gaps.ts";
import { Checkouts } from "../mailbox/presence.ts";
import { listMailboxes } from "../mailbox/root.ts";
import {
  type Machine,
  machineFolder,
  machineLogPath,
  readMachine,
  type Site,
  usersOfName,
} from "../mailbox/sync/machines.ts";
import { MACHINES } from "../mailbox/sync/sharing.ts";
import { beginMachineLog, openMachineFolder, writeMachine } from "../mailbox/write/machine.ts";
import { openState } from "./state/open_state.ts";
import { isActOnMail, readLog } from "./state/read_log.ts";
import { statePaths } from "./state/state_paths.ts";
import type { Workspace } from "./workspace.ts";

/**
 * A random id for this state folder, which reveals two machines that use one name. With `create`, a
 * missing one is created. Undefined if there is none.
 */
export function machineId({ root, state }: Workspace, create?: boolean): string | undefined {
  const path = statePaths(state).machineId;
  try {
    if (create && !exists(path)) {
      openState(state, root);
      createFile(path, `id-${randomHex(12)}\n`);
    }
    return readTextIfPresent(path)?.match(/^id-\w+/)?.[0];
  } catch {
    // An agent's sandbox may deny access to the state folder.
    return undefined;
  }
}

/** The checkouts on this machine, by mailbox. They start its record when it first gets a name. */
function checkoutsHere(site: Site): Map<string, string> {
  const checkouts = new Checkouts(site);
  return new Map(
    listMailboxes(site.root).flatMap((mailbox) => {
      const where = checkouts.of(mailbox);
      return where?.presence === "present" ? [[mailbox, where.path]] : [];
    }),
  );
}

/**
 * Creates a named machine's folder in the root, with its earlier log entries and its checkouts.
 * Returns its record, or undefined if the machine has no name.
 */
export function joinMachines(workspace: Workspace): Machine | undefined {
  const { root, machine: name } = workspace;
  if (name === undefined) return undefined;
  openMachineFolder(root, name, machineId(workspace, true));
  using _lock = lockBriefly(machineFolder(root, name));
  if (!exists(machineLogPath(root, name))) {
    const earlier = readLog(workspace).entries.filter((entry) =>
      isActOnMail(entry) && !entry.machine
    );
    beginMachineLog(root, name, earlier);
  }
  const own = readMachine(root, name);
  if (own.isLater) throw new GapError(own.gap!);
  if (own.gap === undefined) return own;
  const fresh = { ...own, checkouts: checkoutsHere(workspace), gap: undefined };
  writeMachine(root, fresh);
  return fresh;
}

/**
 * Changes this machine's record, if it has a name. The file is written only if something changed.
 */
export function changeMachine(workspace: Workspace, change: (own: Machine) => void): void {
  const { root } = workspace;
  const { name } = joinMachines(workspace) ?? {};
  if (name === undefined) return;
  using _lock = lockBriefly(machineFolder(root, name));
  const own = readMachine(root, name);
  const contents = (): string => JSON.stringify([[...own.checkouts], [...own.renamed]]);
  const before = contents();
  change(own);
  if (contents() !== before) writeMachine(root, own);
}

/** An error if two state folders have used the same machine name. Otherwise undefined. */
export function nameInUse(
  workspace: Workspace,
  name: string = workspace.machine!,
): Complaint | undefined {
  const own = name === workspace.machine ? machineId(workspace) : undefined;
  const users = new Set([...usersOfName(workspace.root, name), ...own ? [own] : []]);
  if (users.size < 2) return undefined;
  const stale = `${MACHINES}/${name}/${own ? [...users].find((id) => id !== own) : "id-*"}`;
  return {
    problem: `two machines are called ${name}`,
    remedy:
      `give one of them another name with "coord config set machine NAME"; if it is one machine with a new state, remove ${stale}`,
  };
}
