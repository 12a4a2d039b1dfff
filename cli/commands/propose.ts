import { Drafting } from "../../agents/proposing/drafting.ts";
import { planProposals } from "../../agents/proposing/plan.ts";
import type { Attempt } from "../../agents/proposing/propose.ts";
import { EXIT, usageError } from "../../core/errors.ts";
import { paragraph } from "../../core/layout.ts";
import { required } from "../../core/measured.ts";
import type { Ink } from "../../core/screen.ts";
import { counted, someOf } from "../../core/words.ts";
import { tidyDrafts } from "../../drafts/decide.ts";
import { modelName } from "../../workspace/settings/readers.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { atMostOne, countFlag, exactlyOne } from "../arguments/values.ts";
import { givenActor, styleOf, workspaceOf } from "../from_call.ts";
import { thisAccount } from "../machine.ts";
import { print, printJson, printToStderr, stdoutScreen } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { progress } from "../terminal/progress.ts";
import { suggest } from "../terminal/say.ts";
import {
  attemptJson,
  attemptLines,
  passedOverText,
  proposalLines,
  totalOf,
  totalText,
} from "../views/propose_view.ts";

const MOST_JOBS = 32;
const MOST_QUESTIONS = 1000;

async function isApproved(
  { switches }: Call,
  { hasTerminal }: Workspace,
  runs: number,
): Promise<boolean> {
  if (switches.yes || runs === 0) return true;
  if (!hasTerminal) {
    throw usageError("nothing was run, since there is no terminal to confirm at", "add --yes");
  }
  return await confirm(`Run the agent for ${counted(runs, "question")}, at your cost?`);
}

export async function run(call: Call): Promise<Exit> {
  if (call.values.repo === undefined) exactlyOne(call, ["MESSAGE", "--all"]);
  atMostOne(call, ["MESSAGE", "--all"]);
  const jobs = countFlag(call, "jobs", MOST_JOBS);
  const limit = countFlag(call, "limit", MOST_QUESTIONS);
  const { json, check } = call.switches;
  const { host, hint, ref } = call.values;
  const model = call.values.model && required(modelName(call.values.model), "--model");
  const workspace = workspaceOf(call);
  const account = thisAccount();
  const screen = stdoutScreen();
  const show = json ? printToStderr : print;
  const tell = (text: string, ink?: Ink): void => show(paragraph(screen, text, ink));

  const plan = await planProposals(workspace, givenActor(call), {
    references: call.operands,
    ...{ limit, account, host, model, ref },
  });
  const { agent, runs } = plan;
  const report = (attempts: Attempt[] = []): void => {
    if (!json) return;
    printJson({
      version: 1,
      agent: agent?.name ?? null,
      questions: runs.map((planned, i) => attemptJson(planned, attempts[i])),
      passed_over: Object.fromEntries(plan.passedOver),
      usd: totalOf(attempts, "usd").sum ?? null,
      tokens: totalOf(attempts, "tokens").sum ?? null,
    });
  };
  if (agent === undefined) {
    tell(`No answer needs drafting. ${passedOverText(plan) ?? ""}`.trimEnd());
    return report();
  }
  show(await proposalLines(plan, screen, styleOf(call)));
  if (check) {
    tell("Nothing was run (--check).");
    return report();
  }
  if (!await isApproved(call, workspace, runs.filter(({ source }) => source.known).length)) {
    tell("Nothing was run.");
    return EXIT.failed;
  }

  const started = performance.now();
  let ended = 0;
  const drafting: Drafting = new Drafting(workspace, {
    jobs,
    onEnd(attempt) {
      try {
        show(attemptLines(attempt, `[${++ended}/${runs.length}]`, screen));
      } catch {
        // The output is closed. The runs are stopped cleanly, since exiting at once would leave
        // the agents running.
        drafting.stop();
      }
    },
  });
  // Each agent has its own process group, so a signal reaches it only if coord passes it on.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) {
    Deno.addSignalListener(signal, () => drafting.stop());
  }
  using _working = progress(() => {
    const running = [...drafting.busy.values()].filter(({ hasBegun }) => hasBegun);
    return `Drafting for ${someOf(running.map(({ question }) => question.mailbox), 4)}`;
  });
  await tidyDrafts(workspace);
  const attempts = await drafting.run(runs, { agent, hint });

  tell(totalText(attempts, performance.now() - started), "bold");
  const shared = attempts.find(({ commonFailure }) => commonFailure);
  if (shared) workspace.warn({ problem: `stopped, since ${shared.commonFailure}`, remedy: "" });
  report(attempts);
  if (!json && attempts.some(({ draft, verdict }) => draft ?? verdict)) {
    suggest(`${styleOf(call).program} triage`);
  }
  if (drafting.isStopped) return EXIT.interrupted;
  return attempts.some(({ outcome }) => outcome === "failed") ? EXIT.failed : EXIT.ok;
}
