import { type Complaint, CoordError } from "../core/errors.ts";
import { listIfPresent, readTextIfPresent } from "../core/files.ts";
import type { ScanOptions } from "../mailbox/inboxes.ts";
import type { MailboxNames } from "../mailbox/names.ts";
import type { Skipped } from "../mailbox/read_folder.ts";
import { readNames } from "../mailbox/root.ts";
import type { Site } from "../mailbox/sync/machines.ts";
import { statePaths } from "./state/state_paths.ts";

/** Where the settings come from. */
export interface SettingsSource {
  /**
   * The settings file. Undefined if there is no HOME to find it in, and the defaults then apply.
   */
  path?: string;
  /**
   * The flag or variable that named that file. A named file must exist, while the default one need
   * not.
   */
  namedBy?: string;
  /** The home folder, for expanding `~` in a value. */
  home?: string;
  /** The machine's time zone, if it differs from this process's. */
  zone?: string;
  /** A ping URL that overrides the file's, and the variable that it comes from. */
  url?: { value: string; source: string };
  /** A machine name that overrides the file's, and the variable that it comes from. */
  machine?: { value: string; source: string };
}

/**
 * The context of every operation: the mail root, the state folder, the settings, and who is running
 * coord. `root` and `state` may be getters, which throw if no flag, variable or HOME gives the
 * path.
 */
export interface Workspace extends Site {
  readonly state: string;
  readonly settings: SettingsSource;
  readonly clock: () => number;
  /** Whether a sync tool copies the root to other machines. */
  readonly isSynced?: boolean;
  /**
   * The sign that an agent is running coord, such as an environment variable's name. Undefined for
   * a person.
   */
  readonly agentMarker?: string;
  /** The name of that agent's client. */
  readonly agentName?: string;
  /**
   * The working folder of an agent that chose its mailbox with a flag. It is recorded in the log.
   */
  readonly namedFrom?: string;
  /** Whether stdin and stdout are a terminal. Acting as the person requires that. */
  readonly hasTerminal?: boolean;
  /**
   * Whether stdin and stderr are a terminal, as they are for a person who pipes a command's output.
   */
  readonly isAtKeyboard?: boolean;
  /** A value of TZ whose rules coord cannot follow. A time of day is then refused. */
  readonly unknownZone?: string;
  /** The person's home folder. */
  readonly home?: string;
  /** The PATH on which to find git. */
  readonly searchPath?: string;
  /**
   * Aborts when the caller no longer wants the result. A change that has begun is still finished.
   */
  readonly signal?: AbortSignal;
  /** Reports a problem that does not stop the work. */
  readonly warn: (complaint: Complaint) => void;
}

/** The option by which long work reports its progress. */
export type ProgressOptions = Pick<ScanOptions, "onProgress">;

/** The options for reading the whole root of a workspace, at the current time. */
export function scanOptionsOf(
  { clock, state, machine }: Workspace,
  { onProgress }: ProgressOptions = {},
): ScanOptions & { state: string } {
  return { now: clock(), onProgress, threads: true, state, machine };
}

type Places = Pick<Workspace, "root" | "state">;

/**
 * Whether the state folder shows that the root once had mailboxes. A failed sweep keeps the last
 * digest, so this stays true for as long as the fault lasts.
 */
function hadMailboxes(places: Places): boolean {
  try {
    const { digestJson, staged, intents } = statePaths(places.state);
    return [staged, intents].some((folder) =>
      listIfPresent(folder).some(({ name }) => !name.startsWith("."))
    ) || JSON.parse(readTextIfPresent(digestJson) ?? "{}").mailboxes?.length > 0;
  } catch {
    // A damaged state folder must not stop the mail. The commands that need it report the damage.
    return false;
  }
}

/**
 * The root's mailbox names. It throws if the root is missing, or has lost all of its mailboxes, as
 * an unmounted volume would.
 */
export function requireRoot(places: Places): MailboxNames {
  const names = readNames(places.root);
  if (names.all.length > 0 || !hadMailboxes(places)) return names;
  throw new CoordError({
    kind: "noRoot",
    problem: `mailbox root had mailboxes and has none: ${places.root} (not counted, not zero)`,
    remedy: `mount its disk, or start it anew with "coord init" in a repository`,
  });
}

export function warnOfGaps({ warn }: Workspace, gaps: Skipped[]): void {
  for (const { path, reason, remedy = "" } of gaps) {
    warn({ problem: `skipped ${path}: ${reason}`, remedy });
  }
}
