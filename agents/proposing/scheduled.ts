import { asCoordError, sentenceOf } from "../../core/errors.ts";
import { lock } from "../../core/lock.ts";
import type { Account } from "../../core/program.ts";
import { DAY, MINUTE, SECOND, sleep } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { type Settings, settingsOrDefaults } from "../../workspace/settings/settings.ts";
import {
  type Ledger,
  readLedger,
  type ScheduledRun,
  writeLedger,
} from "../../workspace/state/prepared.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import { isTrialRequested } from "../../workspace/state/trial.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { Drafting } from "./drafting.ts";
import { jobAccount } from "./job_shell.ts";
import { tryDrafting } from "./job_trial.ts";
import { planProposals } from "./plan.ts";

// Drafting by the scheduled job, within the daily number of runs that the person allows.

// How long the job waits for one of yesterday's runs to become 24 hours old. Those began just after
// this time of day, so without the wait a daily job would find its allowance still used up.
const LONGEST_WAIT = 15 * MINUTE;
const KEPT_FOR = 30 * DAY;
const MOST_OBSTACLES = 5;

function runsAfter({ runs }: Ledger, time: number): ScheduledRun[] {
  return runs.filter(({ at }) => Date.parse(at) > time);
}

/**
 * The questions to skip for now. After each failed run a question is skipped for twice as long,
 * starting with a day, so that it cannot use up every day's allowance.
 */
function restingQuestions({ runs }: Ledger, now: number): Set<string> {
  const failed = runs.filter(({ outcome, is_common }) => outcome === "failed" && !is_common);
  const resting = [...Map.groupBy(failed, ({ question }) => question)]
    .filter(([, own]) => Date.parse(own.at(-1)!.at) + DAY * 2 ** (own.length - 1) > now);
  return new Set(resting.map(([question]) => question));
}

/** Drafts within the allowance. Returns the reasons why some questions could not be run. */
async function draftWithin(
  workspace: Workspace,
  settings: Settings,
  own: Account,
  ledger: Ledger,
  onStep: (mailbox: string) => void,
): Promise<string[]> {
  const { state, clock } = workspace;
  const { proposeDaily } = settings;
  const account = jobAccount(state, settings, own);
  const today = runsAfter(ledger, clock() - DAY + LONGEST_WAIT);
  const limit = proposeDaily - today.length;
  if (limit <= 0) return ledger.obstacles;
  const { agent, runs } = await planProposals(workspace, undefined, {
    references: [],
    account,
    limit,
    isUnattended: true,
    onCheckout: onStep,
    except: restingQuestions(ledger, clock() + LONGEST_WAIT),
  });
  const unreached: string[] = [];
  // Runs go one at a time, so that a lost login fails only one.
  const drafting: Drafting = new Drafting(workspace, {
    jobs: 1,
    async onBegin(question) {
      onStep(question.mailbox);
      while (runsAfter(ledger, clock() - DAY).length >= proposeDaily) {
        await sleep(SECOND);
        onStep(question.mailbox);
      }
      ledger.runs.push({ at: new Date(clock()).toISOString(), question: messageId(question) });
      writeLedger(state, ledger);
    },
    onEnd({ outcome, reason, commonFailure, usd, tokens, hasReachedModel }) {
      const run = ledger.runs.pop()!;
      const ended = { ...run, ended_at: new Date(clock()).toISOString(), usd, tokens };
      if (outcome === "drafted" || outcome === "declined") ledger.runs.push({ ...ended, outcome });
      else if (outcome === "failed" && !(hasReachedModel ?? !commonFailure)) {
        // As on a laptop that has no network yet. It counts for nothing, and the next sweep tries
        // again.
        unreached.push(reason!);
        drafting.stop();
      } else if (outcome !== "skipped") {
        ledger.runs.push({
          ...ended,
          outcome: "failed",
          reason,
          is_common: commonFailure !== undefined,
        });
      }
      writeLedger(state, ledger);
      if (settingsOrDefaults(workspace.settings).proposeDaily < proposeDaily) drafting.stop();
    },
  });
  if (agent) await drafting.run(runs.filter(({ source }) => source.known), { agent });
  const unstarted = runs.flatMap(({ source }) =>
    source.known ? [] : [sentenceOf({ problem: source.reason, remedy: source.remedy ?? "" })]
  );
  return [...unreached, ...unstarted];
}

/**
 * Gives the runs that a stopped job has left unfinished their ending, and forgets those of long
 * ago.
 */
function settled(ledger: Ledger, now: number): Ledger {
  const killed = {
    outcome: "failed",
    reason: "the job was stopped during a run",
    ended_at: new Date(now).toISOString(),
  } as const;
  const runs = runsAfter(ledger, now - KEPT_FOR).map((run) =>
    run.outcome ? run : { ...run, ...killed }
  );
  return { ...ledger, runs };
}

/** Records why the job's drafting had to be stopped from outside. */
export function recordStop({ state, clock }: Workspace, reason: string): void {
  writeLedger(state, { ...settled(readLedger(state), clock()), obstacles: [reason] });
}

/**
 * Drafts answers to the most urgent questions, with at most `propose_daily` runs in any 24 hours.
 * It writes only to the state folder.
 */
export async function prepareAnswers(
  workspace: Workspace,
  settings: Settings,
  account: Account,
  onStep: (mailbox: string) => void,
): Promise<void> {
  if (workspace.agentMarker) return;
  const { state, clock } = workspace;
  // If the lock is held, another job is drafting, or an install is trying the job out and must not
  // cause a paid run.
  using held = await lock(statePaths(state).locks, { holder: "", patience: 0, isLasting: true })
    .catch(() => undefined);
  if (held === undefined) return;
  const ledger = settled(readLedger(state), clock());
  const drafting = isTrialRequested(state, clock())
    ? tryDrafting(workspace, settings, account, onStep)
    : draftWithin(workspace, settings, account, ledger, onStep);
  const obstacles = await drafting.catch((thrown) => [asCoordError(thrown).message]);
  writeLedger(state, { ...ledger, obstacles: [...new Set(obstacles)].slice(0, MOST_OBSTACLES) });
}
