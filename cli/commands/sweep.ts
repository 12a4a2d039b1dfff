import { asCoordError, usageError } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { hanging, wrap } from "../../core/layout.ts";
import type { Screen } from "../../core/screen.ts";
import { counted } from "../../core/words.ts";
import { renderTerminal } from "../../digest/terminal.ts";
import { ageText } from "../../digest/wording.ts";
import { loadSettings, salvageHealthcheck } from "../../settings/settings.ts";
import { statePaths } from "../../state/state_paths.ts";
import type { Announcement, Change } from "../../sweeper/protocol.ts";
import {
  checkSweep,
  failSweep,
  sweep,
  type SweepOptions,
  type SweepResult,
} from "../../sweeper/supervisor.ts";
import type { Call } from "../arguments/call.ts";
import { sweepOptions } from "../sweep_options.ts";
import {
  boundedScreen,
  print,
  printAside,
  printJson,
  stdoutScreen,
  warn,
} from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { namedWorkspace, styleOf } from "../workspace.ts";

function planLines(plan: Announcement, check: boolean, { width }: Screen): string[] {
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

function closingLines(call: Call, options: SweepOptions, { digest, ping }: SweepResult): string[] {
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
  lines.push(`Saved ${inert(statePaths(options.state).digestMarkdown)}`);
  if (ping === "accepted") lines.push("The ping was accepted.");
  if (options.healthcheck && !options.scheduled) {
    lines.push("This sweep did not ping: only a scheduled one does.");
  }
  return lines;
}

/** A wrong flag or setting. Under a scheduler nobody reads the message, so it is pinged too. */
async function refuse(call: Call, thrown: unknown): Promise<number> {
  if (!call.switches.scheduled || call.switches.check) throw thrown;
  const { exit, problems } = await failSweep(asCoordError(thrown), {
    ...namedWorkspace(call),
    scheduled: true,
    healthcheck: salvageHealthcheck(call),
    clock: Date.now,
  });
  problems.forEach(warn);
  return exit;
}

export async function run(call: Call): Promise<number> {
  const { check = false, json, quiet, scheduled } = call.switches;
  const tell = (lines: string[]): void => {
    try {
      if (!quiet) (json ? printAside : print)(lines);
    } catch {
      // A closed pipe or a full log must not stop the sweep, or change what it pings.
    }
  };
  let options: SweepOptions;
  try {
    if (call.problems.length > 0) throw usageError(call.problems[0]);
    options = sweepOptions(loadSettings(call), {
      ...namedWorkspace(call),
      style: styleOf(call),
      check,
      scheduled,
      announce: (plan) => tell(planLines(plan, check, stdoutScreen())),
    });
  } catch (thrown) {
    return await refuse(call, thrown);
  }
  using _sweeping = quiet ? undefined : progress("Sweeping");
  const result = await (check ? checkSweep : sweep)(options);
  tell(closingLines(call, options, result));
  result.problems.forEach(warn);
  if (json && result.digest) printJson(result.digest);
  return result.exit;
}
