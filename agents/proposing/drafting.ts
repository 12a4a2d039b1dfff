import pLimit, { type LimitFunction } from "p-limit";
import { orNull } from "../../core/measured.ts";
import { messageId } from "../../mailbox/id.ts";
import type { Message } from "../../mailbox/message.ts";
import { openState } from "../../workspace/state/open_state.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { PlannedRun } from "./plan.ts";
import { type Attempt, proposeOne, type ProposeOptions } from "./propose.ts";
import { SharedSnapshot } from "./snapshot.ts";

export const DEFAULT_JOBS = 4;

export interface DraftingOptions {
  jobs?: number;
  /** Called, and awaited, before each run. */
  onBegin?(question: Message): Promise<void>;
  onEnd(attempt: Attempt): void;
}

interface Job extends PlannedRun {
  snapshot: SharedSnapshot;
  hasBegun?: boolean;
  /**
   * Set when another run has met a failure that this one would meet too. This one is then not
   * started.
   */
  calledOff?: string;
}

/** Runs drafting agents for `propose` and for triage, several at once, in the order given. */
export class Drafting {
  /** The questions that are being drafted or are queued, by id. */
  readonly busy = new Map<string, Job>();
  /** Why a question's last run failed or never started, by the question's id. */
  readonly failures = new Map<string, string>();
  readonly #stop = new AbortController();
  readonly #batches: Promise<unknown>[] = [];
  readonly #limit: LimitFunction;

  constructor(readonly workspace: Workspace, readonly options: DraftingOptions) {
    this.#limit = pLimit(options.jobs ?? DEFAULT_JOBS);
  }

  get isStopped(): boolean {
    return this.#stop.signal.aborted;
  }

  /**
   * Queues some runs, and resolves when all have ended. It throws at once if the state folder
   * cannot be opened, so that no run is paid for in vain.
   */
  run(
    runs: PlannedRun[],
    options: Omit<ProposeOptions, "signal" | "snapshot">,
  ): Promise<Attempt[]> {
    openState(this.workspace.state, this.workspace.root);
    const snapshots = new Map<string, SharedSnapshot>();
    const jobs = runs.map((planned): Job => {
      const source = orNull(planned.source);
      const key = `${source?.git.top} ${source?.commit}`;
      const snapshot = snapshots.get(key) ?? new SharedSnapshot();
      snapshots.set(key, snapshot);
      if (source) snapshot.join(source);
      return { ...planned, snapshot };
    });
    for (const job of jobs) {
      this.busy.set(messageId(job.question), job);
      this.failures.delete(messageId(job.question));
    }
    const { signal } = this.#stop;
    const batch = this.#limit.map(
      jobs,
      (job) => this.#attempt(job, { ...options, signal, snapshot: job.snapshot }),
    );
    this.#batches.push(batch);
    return batch;
  }

  async #attempt(job: Job, options: ProposeOptions): Promise<Attempt> {
    const { question } = job;
    const id = messageId(question);
    job.hasBegun = !this.isStopped && job.calledOff === undefined;
    if (job.hasBegun) await this.options.onBegin?.(question);
    const attempt: Attempt = job.hasBegun
      ? await proposeOne(this.workspace, job, options)
      : { question, outcome: "not started" };
    const why = attempt.outcome === "failed" ? attempt.reason : !job.hasBegun && job.calledOff;
    if (why) this.failures.set(id, why);
    // Only runs on the same account are called off. Another repository may use another account.
    const billing = ({ source }: Job): string | undefined => orNull(source)?.setup.billing;
    for (const other of attempt.commonFailure ? this.busy.values() : []) {
      if (billing(other) === billing(job)) other.calledOff = attempt.commonFailure;
    }
    await job.snapshot.leave();
    this.busy.delete(id);
    if (job.hasBegun) this.options.onEnd(attempt);
    return attempt;
  }

  /** Stops all runs, and returns once their processes have ended. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all(this.#batches);
  }
}
