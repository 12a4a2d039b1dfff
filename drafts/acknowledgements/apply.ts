import { replaceEntry } from "../../core/atomic.ts";
import { attempt } from "../../core/errors.ts";
import { removeIfPresent } from "../../core/files.ts";
import { isoTime } from "../../core/time.ts";
import { appendToLog, type LogEntry } from "../../workspace/state/log.ts";
import { lastEntries, recentEntries, unrecorded } from "../../workspace/state/read_log.ts";
import type { StagedAcknowledgement } from "./examine.ts";
import type { Plan } from "./plan.ts";
import { stagedPath } from "./staging.ts";

type Described = Pick<
  StagedAcknowledgement,
  "id" | "from" | "to" | "action" | "message" | "reason"
>;

function draftEntry(event: LogEntry["event"], draft: Described, now: number): LogEntry {
  const { id, from, to, action, message, reason } = draft;
  return { at: isoTime(now), event, draft: id, from, to, action, message, reason };
}

/** Removes an acknowledgement's file from the folder of staged drafts. */
export function unstage(state: string, id: string): void {
  const path = stagedPath(state, id);
  attempt(`remove ${path}`, () => removeIfPresent(path, { recursive: true }));
}

/** Stages and withdraws the drafts that a plan lists. The caller holds the queue lock. */
export function applyPlan(state: string, { stage, withdraw, keep }: Plan, now: number): void {
  // The log is written before the files. So a sweep that failed in between has logged drafts that
  // it never staged, and those are logged as withdrawn now.
  const recent = recentEntries(state);
  const planned = new Set([...stage, ...withdraw, ...keep].map(({ id }) => id));
  const missing = [...lastEntries(recent).values()]
    .filter(({ event, draft = "" }) => event === "staged" && !planned.has(draft));
  const entries = [
    ...missing.map((entry): LogEntry => (
      { ...entry, at: isoTime(now), event: "withdrawn", reason: "its file is gone" }
    )),
    ...withdraw.map((draft) => draftEntry("withdrawn", draft, now)),
    ...stage.map((draft) => draftEntry("staged", draft, now)),
  ];
  appendToLog(state, unrecorded(entries, recent));
  for (const { id } of withdraw) unstage(state, id);
  for (const { id, text } of stage) replaceEntry(stagedPath(state, id), text, { mode: 0o600 });
}
