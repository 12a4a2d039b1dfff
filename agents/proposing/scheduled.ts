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

// The drafting that the scheduled job may start by itself, within the person's allowance.

// Yesterday's runs began a moment after this time of day. Without a wait, they would cost each morning its drafts.
const LONGEST_WAIT = 15 * MINUTE;
const KEPT_FOR = 30 * DAY;
const MOST_OBSTACLES = 5;

function runsAfter({ runs }: Ledger, time: number): ScheduledRun[] {
  return runs.filter(({ at }) => Date.parse(at) > time);
}

/** A question whose runs fail rests a day, then two, then four, or it would use up every day's share. */
function restingQuestions({ runs }: Ledger, now: number): Set<string> {
  const failed = runs.filter(({ outcome, is_common }) => outcome === "failed" && !is_common);
  const resting = [...Map.groupBy(failed, ({ question }) => question)]
    .filter(([, own]) => Date.parse(own.at(-1)!.at) + DAY * 2 ** (own.length - 1) > now);
  return new Set(resting.map(([question]) => question));
}

/** Returns why some questions could get no run. */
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
  const { agent, errands } = await planProposals(workspace, undefined, {
    references: [],
    account,
    limit,
    isUnattended: true,
    onCheckout: onStep,
    except: restingQuestions(ledger, clock() + LONGEST_WAIT),
  });
  const unreached: string[] = [];
  // One at a time, so that a lost login costs one run.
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
        // As on a laptop that has no network yet. It counts for nothing, and the next sweep tries again.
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
  if (agent) await drafting.run(errands.filter(({ source }) => source.known), { agent });
  const unstarted = errands.flatMap(({ source }) =>
    source.known ? [] : [sentenceOf({ problem: source.reason, remedy: source.remedy ?? "" })]
  );
  return [...unreached, ...unstarted];
}

/** Gives the runs that a stopped job has left unfinished their ending, and forgets those of long ago. */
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

/** Drafts the most urgent answers, with up to `propose_daily` runs in any 24 hours. It writes only the state. */
export async function prepareAnswers(
  workspace: Workspace,
  settings: Settings,
  account: Account,
  onStep: (mailbox: string) => void,
): Promise<void> {
  if (workspace.agentMarker) return;
  const { state, clock } = workspace;
  // Whoever has this lock is drafting already, or is an install, whose trial of the job must cost nothing.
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
