import { shortHash } from "../../core/hash.ts";
import { baseName, realPath } from "../../core/paths.ts";

const LAYOUT = {
  marker: "state.json",
  machineId: "machine_id",
  digestMarkdown: "digest.md",
  digestHtml: "digest.html",
  digestJson: "digest.json",
  lastCompleteDigest: "digest.last-complete.md",
  staged: "drafts/staged",
  intents: "drafts/intents",
  written: "drafts/written",
  settlings: "settlings.json",
  snoozes: "snoozes.json",
  notified: "notified.json",
  pushed: "pushed.json",
  prepared: "prepared.json",
  preparedSeen: "prepared-seen.json",
  draftingShell: "drafting-shell.json",
  checkedFolders: "checked-folders.json",
  trial: "trial.json",
  branches: "branches.json",
  unsent: "unsent",
  sessions: "sessions",
  log: "audit.jsonl",
  runs: "runs",
  scheduledRuns: "runs/scheduled.json",
  runByHand: "runs/by-hand.json",
  job: "job.json",
  jobLog: "job.log",
  locks: "locks",
  runLock: "locks/run",
  queueLock: "locks/queue",
  notifiedLock: "locks/notified",
  pushedLock: "locks/pushed",
  temporary: "tmp",
} as const;

export type StatePaths = Record<keyof typeof LAYOUT, string>;

/** The path of every file and folder in a state folder. */
export function statePaths(state: string): StatePaths {
  const entries = Object.entries(LAYOUT).map(([name, path]) => [name, `${state}/${path}`]);
  return Object.fromEntries(entries) as StatePaths;
}

/** The name of a root's default state folder. It is the same however the root's path is spelled. */
export function stateNameFor(root: string): string {
  const real = realPath(root);
  return `${baseName(real).replace(/[^\w-]/g, "").slice(0, 20) || "root"}-${shortHash(real)}`;
}
