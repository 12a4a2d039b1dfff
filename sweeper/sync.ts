// Checks that Syncthing is synchronising the root. Otherwise a dead sync would look like a quiet
// mailbox.

import { relative } from "node:path/posix";
import { exactDuration } from "../core/duration.ts";
import { asCoordError } from "../core/errors.ts";
import { absolute, expandHome, isWithin, realPath } from "../core/paths.ts";
import { DAY, isoTime } from "../core/time.ts";
import { counted, shortened } from "../core/words.ts";
import { withPersonsMailbox } from "../mailbox/kinds.ts";
import { stampOf } from "../mailbox/names.ts";
import { listMailboxes } from "../mailbox/root.ts";
import type { Site } from "../mailbox/sync/machines.ts";
import { MACHINE_LOG, MACHINES } from "../mailbox/sync/sharing.ts";
import type { Settings } from "../workspace/settings/settings.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Peer, SyncStatus } from "./digest/types.ts";
import type { AskSyncthing } from "./syncthing_api.ts";

interface SyncedFolder {
  id: string;
  path: string;
  type: string;
  paused: boolean;
  devices: { deviceID: string }[];
}

type ByDevice<Value> = Record<string, Value | undefined>;

async function peersOf(ask: AskSyncthing, folder: SyncedFolder, now: number): Promise<Peer[]> {
  const [{ myID }, devices, { connections }, seen] = await Promise.all([
    ask<{ myID: string }>("system/status"),
    ask<{ deviceID: string; name: string }[]>("config/devices"),
    ask<{ connections: ByDevice<{ connected: boolean }> }>("system/connections"),
    ask<ByDevice<{ lastSeen: string }>>("stats/device"),
  ]);
  return await Promise.all(
    folder.devices.filter(({ deviceID }) => deviceID !== myID).map(async ({ deviceID: id }) => {
      const connected = connections[id]?.connected === true;
      // For a machine that was never seen, Syncthing gives the start of the epoch.
      const last = connected ? now : Date.parse(seen[id]?.lastSeen ?? "");
      const there = connected && !folder.paused &&
        await ask<{ remoteState?: string }>(
          `db/completion?${new URLSearchParams({ folder: folder.id, device: id })}`,
        );
      return {
        name: shortened(
          devices.find(({ deviceID }) => deviceID === id)?.name || id.slice(0, 7),
          60,
        ),
        connected,
        last_seen: last > DAY ? isoTime(last) : null,
        ...there && /paused|notSharing/.test(there.remoteState ?? "") && { refuses: true },
      };
    }),
  );
}

/**
 * Whether Syncthing's ignore patterns exclude a path. They are globs, and the first match decides.
 */
function isIgnored(patterns: string[], path: string): boolean {
  const meanings: Record<string, string> = {
    "**": ".*",
    "*": "[^/]*",
    "?": "[^/]",
    "[!": "[^",
    "{": "(?:",
    "}": ")",
  };
  const fitting = patterns.find((pattern) => {
    const glob = pattern.replace(/^(!|\(\?[id]\))*\/?/, "").replace(
      /\{[^}]*\}/g,
      (choices) => choices.replaceAll(",", "\0"),
    );
    const source = glob.replace(
      /\\.|\*\*?|\[!|[?{}.+^$()|]/g,
      (part) => meanings[part] ?? `\\${part.at(-1)}`,
    ).replaceAll("\0", "|");
    return new RegExp(`^${source}$`, pattern.includes("(?i)") ? "is" : "s").test(path);
  });
  return fitting !== undefined && !fitting.startsWith("!");
}

/**
 * Whether .stignore excludes this machine's log or every inbox, which Syncthing still calls
 * healthy. Excluding only some mailboxes may be deliberate.
 */
async function ignoresMail(
  ask: AskSyncthing,
  { id, path }: SyncedFolder,
  { root, machine }: Site,
): Promise<boolean> {
  const { expanded } = await ask<{ expanded: string[] | null }>(
    `db/ignores?${new URLSearchParams({ folder: id })}`,
  );
  const ignores = (file: string): boolean =>
    isIgnored(expanded ?? [], relative(path, `${realPath(root)}/${file}`));
  return ignores(`${MACHINES}/${machine}/${MACHINE_LOG}`) ||
    withPersonsMailbox(listMailboxes(root)).every((name) =>
      ignores(`${name}/inbox/${stampOf(0)}-a.md`)
    );
}

async function folderFault(
  ask: AskSyncthing,
  folder: SyncedFolder,
  site: Site,
): Promise<string | undefined> {
  const { id, type, paused } = folder;
  if (paused) return "is paused";
  if (type !== "sendreceive") return "goes only one way";
  const { state, error, pullErrors } = await ask<
    { state: string; error?: string; pullErrors: number }
  >(
    `db/status?${new URLSearchParams({ folder: id })}`,
  );
  if (state === "error" || error) return `is in error: ${shortened(error ?? "", 100)}`;
  if (await ignoresMail(ask, folder, site)) {
    return `leaves the mail out, by ${folder.path}/.stignore`;
  }
  return pullErrors > 0 ? `cannot receive ${counted(pullErrors, "file")}` : undefined;
}

function peersFault(peers: Peer[], deadAfter: number, now: number): string | undefined {
  if (peers.length === 0) return "is shared with no other machine";
  const taking = peers.filter(({ refuses }) => !refuses);
  if (taking.length === 0) return "is paused or not accepted on the other side";
  const isAnySeen = taking.some(({ connected, last_seen }) =>
    connected || now - Date.parse(last_seen ?? "") < deadAfter
  );
  return isAnySeen
    ? undefined
    : `has met no other machine within ${exactDuration(deadAfter)} (dead_after)`;
}

/**
 * Asks the local Syncthing for the state of the sync. Undefined without the `sync` setting. It
 * changes nothing, and never throws.
 */
export async function syncStatus(
  workspace: Workspace,
  settings: Settings,
): Promise<SyncStatus | undefined> {
  if (settings.sync === undefined) return undefined;
  const { root, clock, settings: { home } } = workspace;
  try {
    const { connectToSyncthing } = await import("./syncthing_api.ts");
    const ask = await connectToSyncthing(settings.syncthingHome, home);
    // If two Syncthing folders contain the root, the deeper one is used.
    const [folder] = (await ask<SyncedFolder[]>("config/folders"))
      .map((one) => ({ ...one, path: realPath(absolute(expandHome(one.path, home), "/")) }))
      .filter(({ path }) => isWithin(realPath(root), path)).sort((a, b) =>
        b.path.length - a.path.length
      );
    if (folder === undefined) {
      return {
        peers: [],
        fault: { problem: `no folder of Syncthing's holds ${root}`, remedy: "add it there" },
      };
    }
    const peers = await peersOf(ask, folder, clock());
    const fault = await folderFault(ask, folder, workspace) ??
      peersFault(peers, settings.deadAfter, clock());
    return {
      peers,
      fault: fault
        ? { problem: `Syncthing's folder ${fault}`, remedy: "look at Syncthing on each machine" }
        : null,
    };
  } catch (thrown) {
    const { problem, remedy } = asCoordError(thrown);
    return { peers: [], fault: { problem, remedy }, unknown: true };
  }
}
