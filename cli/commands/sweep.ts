import { EXIT } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { hanging, wrap } from "../../core/layout.ts";
import { commandLine } from "../../core/program.ts";
import type { Screen } from "../../core/screen.ts";
import { counted } from "../../core/words.ts";
import { renderTerminal } from "../../sweeper/digest/terminal.ts";
import { ageText } from "../../sweeper/digest/wording.ts";
import type { Announcement, Change } from "../../sweeper/protocol.ts";
import { sweep, type SweepResult } from "../../sweeper/supervisor.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Call } from "../arguments/call.ts";
import { childEnvironment, variable } from "../environment.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { loadLate } from "../load_late.ts";
import { thisProgram } from "../machine.ts";
import {
  boundedScreen,
  print,
  printJson,
  printToStderr,
  stdoutScreen,
} from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";

/** The variable that makes a scheduled sweep the process in which the job drafts. */
const DRAFTING_PART = "COORD_JOB_DRAFTS";

function announcementLines(plan: Announcement, check: boolean, { width }: Screen): string[] {
  const line = (verb: string, change: Change): string[] => {
    const { id, from = "?", to = "?", action = "?", age_seconds, reason } = change;
    const text = `${id}  ${from} → ${to}, ${action}, waited ${ageText(age_seconds)}`;
    const label = `${check ? "would " : ""}${verb} `;
    return hanging(label, inert(reason ? `${text}: ${reason}` : text), width);
  };
  const totals = `${counted(plan.stage.length, "draft")} to stage, ${plan.withdraw.length} to ` +
    `withdraw, ${plan.deferred} deferred; ${plan.unmeasurable} skipped as unmeasurable.`;
  return [
    ...plan.withdraw.flatMap((change) => line("withdraw", change)),
    ...plan.stage.flatMap((change) => line("stage", change)),
    ...wrap(totals, width),
  ];
}

function closingLines(call: Call, state: string, { digest, ping }: SweepResult): string[] {
  const { check, json } = call.switches;
  if (digest === undefined) return [];
  if (check) return ["Nothing was written (--check)."];
  const { staged, withdrawn } = digest.drafts;
  const lines = json ? [] : [
    ...(staged || withdrawn ? [`Staged ${staged}, and withdrew ${withdrawn}.`] : []),
    "",
    ...renderTerminal(digest, { screen: boundedScreen(), style: styleOf(call) }),
    "",
  ];
  lines.push(`Saved ${inert(statePaths(state).digestMarkdown)}`);
  if (ping === "accepted") lines.push("The ping was accepted.");
  if (ping === "by-hand") lines.push("This sweep did not ping: only a scheduled one does.");
  return lines;
}

function drafting(): Promise<typeof import("../late/job_drafting.ts")> {
  return loadLate("late/job_drafting");
}

export async function run(call: Call): Promise<number> {
  const { check = false, json, quiet, scheduled } = call.switches;
  const tell = (lines: string[]): void => {
    try {
      if (!quiet) (json ? printToStderr : print)(lines);
    } catch {
      // A closed pipe or a full disk must not stop the sweep, or change what it reports to the
      // healthcheck.
    }
  };
  const workspace = workspaceOf(call);
  if (scheduled && variable(DRAFTING_PART)) {
    await (await drafting()).draftForTheJob(workspace);
    return EXIT.ok;
  }
  using _sweeping = quiet ? undefined : progress("Sweeping");
  const result = await sweep(workspace, {
    scheduled,
    check,
    refusal: call.problems[0],
    program: thisProgram(),
    style: styleOf(call),
    env: childEnvironment(),
    async prepare(settings) {
      const command = [...commandLine(thisProgram()), ...Deno.args];
      await (await drafting()).watchDrafting(workspace, settings, {
        command,
        env: { ...childEnvironment(), [DRAFTING_PART]: "1" },
      });
    },
    announce: (plan) => tell(announcementLines(plan, check, stdoutScreen())),
  });
  tell(closingLines(call, workspace.state, result));
  result.errors.forEach(workspace.warn);
  if (json && result.digest) printJson(result.digest);
  return result.errors[0]?.exitCode ?? EXIT.ok;
}
