import { appendLines } from "../core/atomic.ts";
import { asCoordError, attempt } from "../core/errors.ts";
import { inertJson } from "../core/escape.ts";
import { readTextIfPresent, statTarget } from "../core/files.ts";
import { isoTime, isTime } from "../core/time.ts";
import { counted } from "../core/words.ts";
import { SANDBOX_TRAIL } from "../mailbox/names.ts";
import { checkState, openState } from "./folder.ts";
import { areStrings } from "./record.ts";
import { statePaths } from "./state_paths.ts";
import type { Workspace } from "./workspace.ts";

/** One line of the audit trail. It holds names, ids and coord's own words; never mail's text. */
export interface AuditEntry {
  at: string;
  event:
    | "staged"
    | "withdrawn"
    | "released"
    | "rejected"
    | "closed"
    | "retracted"
    | "reopened"
    | "forwarded"
    | "snoozed"
    | "unsnoozed"
    | "named"
    | "retired"
    | "configured"
    | "denied"
    | "agent-send"
    | "sent";
  draft?: string;
  message?: string;
  from?: string;
  to?: string;
  action?: string;
  /** The id of the acknowledgement that a release delivered, or of a forwarded copy. */
  delivered?: string;
  reason?: string;
}

export interface AuditTrail {
  entries: AuditEntry[];
  /** Lines that a crash cut short, or that are not entries at all. */
  damagedLines: number;
}

export function audit(state: string, entries: AuditEntry[]): void {
  appendLines(statePaths(state).audit, entries.map((entry) => inertJson(entry)), 0o600);
}

function parseEntry(line: string): AuditEntry[] {
  try {
    const entry = JSON.parse(line) as AuditEntry;
    return isTime(entry.at) && areStrings(entry.event, ...Object.values(entry)) ? [entry] : [];
  } catch {
    return [];
  }
}

function readTrail(path: string): AuditTrail {
  const text = attempt(`read ${path}`, () => readTextIfPresent(path)) ?? "";
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const entries = lines.flatMap(parseEntry);
  return { entries, damagedLines: lines.length - entries.length };
}

export function readAudit(state: string): AuditTrail {
  return readTrail(statePaths(state).audit);
}

/** With what sandboxed agents recorded in the root. Anybody can write there, so only moves of mail count. */
export function readWholeAudit({ root, state }: Pick<Workspace, "root" | "state">): AuditTrail {
  const trail = readAudit(state);
  if (!statTarget(`${root}/${SANDBOX_TRAIL}`)?.isFile) return trail;
  const moves = readTrail(`${root}/${SANDBOX_TRAIL}`).entries
    .filter(({ event }) => ["closed", "retracted", "reopened", "sent"].includes(event));
  const entries = [...trail.entries, ...moves].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return { ...trail, entries };
}

/** What last happened to each message that was closed, retracted or reopened, by its id. */
export function lastMoves({ entries }: AuditTrail): Map<string, AuditEntry["event"]> {
  const moves = entries.filter(({ event }) => ["closed", "retracted", "reopened"].includes(event));
  return new Map(moves.map(({ message = "", event }) => [message, event]));
}

/** `lastMoves`, for work that a state which cannot be read must not stop. */
export function knownMoves(workspace: Workspace): Map<string, AuditEntry["event"]> {
  try {
    return lastMoves(readWholeAudit(workspace));
  } catch {
    return new Map();
  }
}

/** The trail of a workspace, with a warning for what is damaged. */
export function auditLog({ root, state, warn }: Workspace): AuditEntry[] {
  checkState(state, root);
  const { entries, damagedLines } = readWholeAudit({ root, state });
  const problem = `skipped ${counted(damagedLines, "damaged line")} of ${statePaths(state).audit}`;
  if (damagedLines > 0) warn({ problem, remedy: "" });
  return entries;
}

/** Records what was done. A state that cannot be written does not undo it. */
export function recordActs(
  workspace: Workspace,
  acts: Omit<AuditEntry, "at">[],
  otherwise?: (entries: AuditEntry[]) => void,
): void {
  if (acts.length === 0) return;
  const at = isoTime(workspace.clock());
  const entries = acts.map((act) => ({ at, ...act }));
  try {
    try {
      openState(workspace.state, workspace.root);
      audit(workspace.state, entries);
    } catch (thrown) {
      if (otherwise === undefined) throw thrown;
      otherwise(entries);
    }
  } catch (thrown) {
    const { problem, remedy, input } = asCoordError(thrown);
    workspace.warn({ problem: `the audit trail does not record this: ${problem}`, remedy, input });
  }
}
