// Reading the audit trail.
import { attemptRead } from "../core/errors.ts";
import { readEnd, readTextIfPresent, statTarget } from "../core/files.ts";
import { isTime } from "../core/time.ts";
import { counted } from "../core/words.ts";
import { SPARE_TRAIL } from "../mailbox/names.ts";
import type { Act, AuditEntry } from "./audit.ts";
import { checkState } from "./check_state.ts";
import { areStrings } from "./record.ts";
import { statePaths } from "./state_paths.ts";
import type { Workspace } from "./workspace.ts";

const MOVES = ["closed", "retracted", "reopened"];
const RECENT_BYTES = 64 * 1024;

export interface AuditTrail {
  entries: AuditEntry[];
  /** Lines that a crash cut short, or that are not entries at all. */
  damagedLines: number;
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
  const text = attemptRead(path, () => readTextIfPresent(path)) ?? "";
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const entries = lines.flatMap(parseEntry);
  return { entries, damagedLines: lines.length - entries.length };
}

export function readAudit(state: string): AuditTrail {
  return readTrail(statePaths(state).audit);
}

/** The last few hundred entries, at a cost that does not grow with the years. */
export function recentEntries(state: string): AuditEntry[] {
  const path = statePaths(state).audit;
  return attemptRead(path, () => readEnd(path, RECENT_BYTES)).split("\n").flatMap(parseEntry);
}

/** By time, but each trail keeps its own order, which a wrong clock cannot upset. */
function interleaved(ours: AuditEntry[], spare: AuditEntry[]): AuditEntry[] {
  let next = 0;
  const merged = ours.flatMap((entry) => {
    const first = next;
    while (next < spare.length && spare[next].at < entry.at) next++;
    return [...spare.slice(first, next), entry];
  });
  return merged.concat(spare.slice(next));
}

/** With the root's spare trail. Anybody can write there, so only what the root could show counts. */
export function readWholeAudit({ root, state }: Pick<Workspace, "root" | "state">): AuditTrail {
  const trail = readAudit(state);
  const path = `${root}/${SPARE_TRAIL}`;
  if (!attemptRead(path, () => statTarget(path))?.isFile) return trail;
  const spare = readTrail(path).entries
    .filter(({ event }) => [...MOVES, "forwarded", "sent"].includes(event));
  return { ...trail, entries: interleaved(trail.entries, spare) };
}

/** What last happened to each message that was closed, retracted or reopened, by its id. */
export function lastMoves({ entries }: AuditTrail): Map<string, AuditEntry["event"]> {
  const moves = entries.filter(({ event }) => MOVES.includes(event));
  return new Map(moves.map(({ message = "", event }) => [message, event]));
}

/** The last closing or retraction under each id that no reopening has undone. Namesakes can have several. */
export function standingMoves(
  { entries }: AuditTrail,
): Map<string, AuditEntry["event"] | undefined> {
  const stacks = new Map<string, AuditEntry["event"][]>();
  for (const { message = "", event } of entries.filter(({ event }) => MOVES.includes(event))) {
    const earlier = stacks.get(message) ?? [];
    stacks.set(message, event === "reopened" ? earlier.slice(0, -1) : [...earlier, event]);
  }
  return new Map([...stacks].map(([id, events]) => [id, events.at(-1)]));
}

/** The whole trail, for work that a state which cannot be read must not stop. */
export function knownTrail(workspace: Workspace): AuditTrail {
  try {
    return readWholeAudit(workspace);
  } catch {
    return { entries: [], damagedLines: 0 };
  }
}

function subjectOf({ draft, message, from }: Act): string | undefined {
  return draft ?? message ?? from;
}

/** The last entry about each draft, message and mailbox. */
export function lastEntries<T extends Act>(entries: T[]): Map<string | undefined, T> {
  return new Map(entries.map((entry) => [subjectOf(entry), entry]));
}

/** The acts that are not a trail's last word on their subject, for work that resumes after a crash. */
export function unrecorded<T extends Act>(acts: T[], entries: AuditEntry[]): T[] {
  const last = lastEntries<Act>(entries);
  return acts.filter((act) => {
    const before = last.get(subjectOf(act));
    last.set(subjectOf(act), act);
    return before?.event !== act.event || before.to !== act.to;
  });
}

/** The trail of a workspace, with a warning for what is damaged. */
export function auditLog({ root, state, warn }: Workspace): AuditEntry[] {
  checkState(state, root);
  const { entries, damagedLines } = readWholeAudit({ root, state });
  const problem = `skipped ${counted(damagedLines, "damaged line")} of ${statePaths(state).audit}`;
  if (damagedLines > 0) warn({ problem, remedy: "" });
  return entries;
}
