// Doctor's checks for a root that several machines or containers share.

import { shellWord } from "../../core/escape.ts";
import { namesIn } from "../../core/files.ts";
import { someOf } from "../../core/words.ts";
import { PENDING_FOLDERS } from "../../mailbox/history.ts";
import { everyMailbox } from "../../mailbox/kinds.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import { listMachines } from "../../mailbox/sync/machines.ts";
import { MACHINES, syncedFolderAround } from "../../mailbox/sync/sharing.ts";
import type { SyncStatus } from "../../sweeper/digest/types.ts";
import { peerText, syncFaultText } from "../../sweeper/digest/wording.ts";
import { nameInUse } from "../../workspace/machine.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { fault, type Finding, okFinding, warning } from "./finding.ts";

function settingsFinding({ root, machine, isSynced }: Workspace): Finding[] {
  const name = machine ? "" : `"coord config set machine NAME", and then `;
  if (syncedFolderAround(root) && !isSynced) {
    return [warning(
      "sync",
      `Syncthing carries ${root}, and coord is not set up for that: an order can be taken twice, and a dead sync looks like a quiet mailbox`,
      `on each machine, run ${name}"coord config set sync syncthing"`,
    )];
  }
  if (machine) return [];
  const machines = listMachines(root);
  return machines.length === 0 ? [] : [warning(
    "machine",
    `the root is shared with ${
      someOf(machines, 3)
    }, and this machine has no name, so what it closes is unknown there`,
    "coord config set machine NAME",
  )];
}

function stateFinding({ state }: Workspace): Finding[] {
  const folder = syncedFolderAround(state);
  return folder === undefined ? [] : [warning(
    "state",
    `the state ${state} lies in ${folder}, which Syncthing carries; it must be this machine's alone`,
    "move it out and name its new place with COORD_STATE_DIR, or exclude it in .stignore",
  )];
}

/**
 * Warns of files that belong to another user. A move needs a hard link, which only the owner may
 * make, so such mail cannot be answered or closed.
 */
function ownerFinding(root: string): Finding[] {
  const folders = [
    ...everyMailbox(listMailboxes(root))
      .flatMap((name) => [name, ...PENDING_FOLDERS.map((folder) => `${name}/${folder}`)]),
    ...listMachines(root).map((name) => `${MACHINES}/${name}`),
  ];
  const { uid: own } = Deno.statSync(root);
  const foreign = folders.flatMap((folder) =>
    namesIn(`${root}/${folder}`).map((name) => `${folder}/${name}`)
  )
    .filter((path) => {
      try {
        return Deno.lstatSync(`${root}/${path}`).uid !== own;
      } catch {
        // The scan of the mail reports whatever cannot be read.
        return false;
      }
    });
  const asOwner = `run every container as uid ${own}`;
  return [
    foreign.length > 0 &&
    warning(
      "owner",
      `files of another uid cannot be moved: ${someOf(foreign, 3)}`,
      `run "sudo chown -R ${own} ${shellWord(root)}", and ${asOwner}`,
    ),
    Deno.uid() !== own &&
    warning(
      "owner",
      `the root belongs to uid ${own}, and this is uid ${Deno.uid()}, whose files that user cannot move`,
      asOwner,
    ),
  ].filter((finding) => finding !== false);
}

export function machineFindings(workspace: Workspace): Finding[] {
  const { root, machine } = workspace;
  const machines = listMachines(root);
  const clashes = machines.flatMap((name) => nameInUse(workspace, name) ?? []);
  return [
    ...machine
      ? [
        okFinding(
          "machine",
          `this machine is ${machine}, among ${someOf([...new Set([...machines, machine])], 8)}`,
        ),
      ]
      : [],
    ...clashes.map(({ problem, remedy }) => fault("machine", problem, remedy)),
    ...settingsFinding(workspace),
    ...stateFinding(workspace),
    ...ownerFinding(root),
  ];
}

export function syncFindings(sync: SyncStatus | undefined, now: number): Finding[] {
  return [
    ...sync?.fault ? [fault("sync", syncFaultText(sync), sync.fault.remedy)] : [],
    ...(sync?.peers ?? []).map((peer) => okFinding("sync", peerText(peer, now))),
  ];
}
