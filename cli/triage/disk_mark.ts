import { SECOND, SETTLED_AFTER } from "../../core/time.ts";
import type { Mailbox } from "../../mailbox/inboxes.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import { machineLogPaths } from "../../mailbox/sync/machines.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";

function timesOf(path: string): [changed: number, size: number] {
  try {
    const { mtime, size } = Deno.statSync(path);
    return [mtime!.getTime(), size];
  } catch {
    return [0, 0];
  }
}

/** A string that changes when the time or size of any of these files does. */
export function markOf(paths: string[]): string {
  return paths.map(timesOf).join();
}

/**
 * A string that changes whenever triage's list may have changed. It polls modification times, since
 * a file watcher needs a handle for each folder, and misses changes on a network volume. Where
 * times are in whole seconds, two changes can share one time, so the string changes once more when
 * that second is safely over.
 */
export function diskMark(
  { root, state, clock }: Workspace,
  mailboxes: Pick<Mailbox, "name" | "hasOutbox" | "orders">[],
): string {
  const { staged, written, snoozes, log } = statePaths(state);
  // Most mailboxes have no outbox and no orders, and a `stat` that fails is slow. A new subfolder
  // changes the mailbox folder's own modification time.
  const folders = [...mailboxes, { name: HUMAN }].flatMap(({ name, hasOutbox, orders }) =>
    ["", "/inbox", ...hasOutbox ? ["/outbox"] : [], ...orders ? ["/orders", "/orders/claimed"] : []]
      .map((folder) => `${root}/${name}${folder}`)
  );
  const logs = machineLogPaths(root);
  const times = [root, ...folders, ...logs, staged, written, snoozes, log].map(timesOf);
  const isCoarse = ([changed]: [number, number]): boolean =>
    changed % SECOND === 0 && Math.abs(clock() - changed) < SETTLED_AFTER;
  return `${times.join()} ${times.some(isCoarse)}`;
}
