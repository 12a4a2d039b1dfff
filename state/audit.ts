import { appendLines } from "../core/atomic.ts";
import { attempt } from "../core/errors.ts";
import { inertJson } from "../core/escape.ts";
import { readTextIfPresent } from "../core/files.ts";
import { isTime } from "../core/time.ts";
import { areStrings } from "./record.ts";
import { statePaths } from "./state_paths.ts";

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
    | "denied"
    | "agent-send";
  draft?: string;
  message?: string;
  from?: string;
  to?: string;
  action?: string;
  /** The id of the acknowledgement that a release delivered. */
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

export function readAudit(state: string): AuditTrail {
  const path = statePaths(state).audit;
  const text = attempt(`read ${path}`, () => readTextIfPresent(path)) ?? "";
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const entries = lines.flatMap(parseEntry);
  return { entries, damagedLines: lines.length - entries.length };
}

/** The ids of the messages that the trail records this event for. */
export function messagesWith(event: AuditEntry["event"], { entries }: AuditTrail): Set<string> {
  return new Set(entries.flatMap((entry) => entry.event === event && entry.message || []));
}
