import { type Agent, chooseAgent } from "../agents/proposing/choose_agent.ts";
import { type Errand, planProposals } from "../agents/proposing/plan.ts";
import { type Attempt, proposeOne, USUAL_JOBS } from "../agents/proposing/propose.ts";
import type { Account } from "../install/account.ts";
import { messageId } from "../mailbox/id.ts";
import { loadSettings } from "../settings/settings.ts";
import { openState } from "../state/open_state.ts";
import type { Workspace } from "../state/workspace.ts";

/** The agents that draft answers while a person goes on. */
export class Drafting {
  /** The ids of the questions that are with an agent, or in line for one. */
  readonly busy = new Set<string>();
  /** By a question's id, why its last run failed. */
  readonly failures = new Map<string, string>();
  readonly #stop = new AbortController();
  readonly #waiting: (() => Promise<void>)[] = [];
  readonly #running = new Set<Promise<void>>();

  constructor(
    readonly workspace: Workspace,
    readonly account: Account,
    readonly onEnd: (attempt: Attempt) => void,
  ) {}

  /** Throws if no agent can be started at all. Returns the agent, and the questions that it was given. */
  begin(references: string[], hint?: string): { agent: Agent; begun: Errand[] } {
    const { workspace, account } = this;
    const settings = loadSettings(workspace);
    const agent = chooseAgent(settings, account);
    const { errands } = planProposals(workspace, undefined, { references, home: account.home });
    const options = {
      agent,
      account,
      hint,
      timeout: settings.agentTimeout,
      signal: this.#stop.signal,
    };
    openState(workspace.state, workspace.root);
    const begun = errands.filter(({ question }) => !this.busy.has(messageId(question)));
    for (const errand of begun) {
      const id = messageId(errand.question);
      this.busy.add(id);
      this.failures.delete(id);
      this.#waiting.push(async () => this.#end(await proposeOne(workspace, errand, options)));
    }
    this.#fill();
    return { agent, begun };
  }

  #end(attempt: Attempt): void {
    const id = messageId(attempt.question);
    this.busy.delete(id);
    if (attempt.outcome === "failed") this.failures.set(id, attempt.reason!);
    if (!this.#stop.signal.aborted) this.onEnd(attempt);
  }

  #fill(): void {
    while (this.#running.size < USUAL_JOBS && this.#waiting.length > 0) {
      const run = this.#waiting.shift()!().finally(() => {
        this.#running.delete(run);
        this.#fill();
      });
      this.#running.add(run);
    }
  }

  /** Returns once no agent is left. */
  async stop(): Promise<void> {
    this.#waiting.length = 0;
    this.#stop.abort();
    await Promise.all(this.#running);
  }
}
