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
  /** Absent where no place can be named: the settings are then the defaults. */
  path?: string;
  /** What named that path. Only the default file may be absent. */
  namedBy?: string;
  /** For a `~` in a value. */
  home?: string;
  /** The machine's zone, if that is not this process's. */
  zone?: string;
  /** A ping URL that overrides the file's, and where it comes from. */
  url?: { value: string; source: string };
  /** A name for this machine that does likewise. */
  machine?: { value: string; source: string };
}

/** What every use case works in. Reading a place that cannot be named throws. */
export interface Workspace extends Site {
  readonly state: string;
  readonly settings: SettingsSource;
  readonly clock: () => number;
  /** Whether a sync tool carries the root to other machines. */
  readonly isSynced?: boolean;
  /** What shows that an agent is at work, perhaps in a sandbox that keeps it out of the state. */
  readonly agentMarker?: string;
  /** What that agent is called. */
  readonly agentName?: string;
  /** The folder of an agent that names its mailbox by a flag, for the log. */
  readonly namedFrom?: string;
  /** Whether stdin and stdout are a terminal, as they must be for whoever speaks as the person. */
  readonly hasTerminal?: boolean;
  /** Whether stdin and stderr are a terminal, as they are for a person who pipes a command's output. */
  readonly isAtKeyboard?: boolean;
  /** A value of TZ whose rules coord cannot follow. A time of day is then refused. */
  readonly unknownZone?: string;
  /** The person's home folder. */
  readonly home?: string;
  /** The folders in which git is looked for, as in PATH. */
  readonly searchPath?: string;
  /** Says that the caller no longer wants the work. An act that has begun is finished. */
  readonly signal?: AbortSignal;
  /** Is told of what went wrong without stopping the work. */
  readonly warn: (complaint: Complaint) => void;
}

/** The options of work that may take long. */
export type Watched = Pick<ScanOptions, "onProgress">;

/** The options of a walk of the whole root that starts now. */
export function walkOf(
  { clock, state, machine }: Workspace,
  { onProgress }: Watched = {},
): ScanOptions & { state: string } {
  return { now: clock(), onProgress, threads: true, state, machine };
}

type Places = Pick<Workspace, "root" | "state">;

/** A sweep that fails keeps the last digest, so the evidence lasts for as long as the fault. */
function hadMailboxes(places: Places): boolean {
  try {
    const { digestJson, staged, intents } = statePaths(places.state);
    return [staged, intents].some((folder) =>
      listIfPresent(folder).some(({ name }) => !name.startsWith("."))
    ) || JSON.parse(readTextIfPresent(digestJson) ?? "{}").mailboxes?.length > 0;
  } catch {
    // A damaged state must not stop the mail. Whoever needs the state reports it.
    return false;
  }
}

/** The mailboxes. A root that is missing, or has lost them all like an empty mount point, is refused. */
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
