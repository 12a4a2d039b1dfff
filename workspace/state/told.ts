// The record of what the hooks have told each session. This file is loaded after every tool call,
// so it opens no message.
import { exists, listIfPresent, namesIn, statTarget } from "../../core/files.ts";
import { shortHash } from "../../core/hash.ts";
import { BROADCAST, HUMAN } from "../../mailbox/kinds.ts";
import { isMessageName, SPARE_LOG } from "../../mailbox/names.ts";
import { MACHINE_LOG, MACHINES } from "../../mailbox/sync/sharing.ts";
import { statePaths } from "./state_paths.ts";

/** What an agent's session has been told by the hooks. */
export interface Told {
  /** The session's mailbox. Null if it has none. */
  mailbox: string | null;
  /** The pending mail that the session has been told of, by its paths below the root. */
  files: string[];
  /** Those of `files` that the session was told to carry out. */
  approved: string[];
  /** The `logStamp` when the session was last told. */
  stamp?: string;
  /** How many closings and retractions the log had by then. */
  endings?: number;
  /** Those of `approved` that the session was told are taken. */
  taken?: string[];
  /** What it takes to resume the session. */
  session?: Resumable;
}

/** An agent's session that triage can resume. */
export interface Resumable {
  /** The client's id for the session. */
  id: string;
  client: string;
  /** The folder that it was started in. */
  cwd: string;
  /** When it began, in milliseconds since the epoch. */
  began: number;
  /** The message ids in the session's latest commands that sent mail or took work. */
  ids: string[];
}

export function sessionPath(state: string, session: string): string {
  return `${statePaths(state).sessions}/${shortHash(session)}.json`;
}

/**
 * Reads a session's record. Undefined if it is missing or damaged; at worst, the session is then
 * told the same news again.
 */
export function readTold(path: string): Told | undefined {
  try {
    const told = JSON.parse(Deno.readTextFileSync(path));
    return Array.isArray(told.files) && told.mailbox !== undefined
      ? { approved: [], ...told }
      : undefined;
  } catch {
    return undefined;
  }
}

function filesIn(root: string, folders: string[]): string[] {
  return folders.flatMap((folder) =>
    listIfPresent(`${root}/${folder}`).filter(({ name }) => isMessageName(name))
      .map(({ name }) => `${folder}/${name}`)
  );
}

/** The paths of all pending mail that a mailbox's session could be told of. */
export function pendingFiles(root: string, mailbox: string | null): string[] {
  if (mailbox === null) return [];
  const own = ["inbox", "orders", "orders/claimed"].map((folder) => `${mailbox}/${folder}`);
  return filesIn(root, [...own, `${BROADCAST}/inbox`]);
}

/**
 * The person's pending mail. A hook notifies them of it, since a sandbox may have kept the sender
 * from doing so.
 */
export function personsFiles(root: string): string[] {
  return exists(`${root}/${HUMAN}`) ? filesIn(root, [`${HUMAN}/inbox`]) : [];
}

/**
 * A string that changes whenever anything is logged: in the state folder, in the root's spare log,
 * or on another machine.
 */
export function logStamp({ root, state }: { root: string; state: string }): string {
  const machines = namesIn(`${root}/${MACHINES}`).map((name) =>
    `${MACHINES}/${name}/${MACHINE_LOG}`
  );
  return [statePaths(state).log, ...[SPARE_LOG, ...machines].map((path) => `${root}/${path}`)]
    .map((path) => exists(path) ? statTarget(path)?.size : 0).join();
}

/** Whether the pending files or the log have changed since a session was last told. */
export function mayHaveNews(
  places: { root: string; state: string },
  told: Told | undefined,
): boolean {
  if (told === undefined) return true;
  const { root } = places;
  const present = new Set([...pendingFiles(root, told.mailbox), ...personsFiles(root)]);
  return present.symmetricDifference(new Set(told.files)).size > 0 ||
    (told.mailbox !== null && told.stamp !== logStamp(places));
}
