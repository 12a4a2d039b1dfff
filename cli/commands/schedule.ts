import { EXIT } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { stableProgram } from "../../core/stable_program.ts";
import { localTime } from "../../core/time.ts";
import { planJob } from "../../launchd/plan_job.ts";
import { AFTER_SLEEP, scheduleStep } from "../../setup/install_steps.ts";
import { copyUndoSteps, scheduleUndoStep } from "../../setup/undo.ts";
import { settingsFile } from "../../workspace/settings/settings.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { givenUrl, jobRequestOf } from "../arguments/install_requests.ts";
import { atMostOne } from "../arguments/values.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { thisAccount } from "../machine.ts";
import { printToStderr, write } from "../terminal/output.ts";
import { say, suggest } from "../terminal/say.ts";
import { takeSteps } from "../terminal/take_steps.ts";

export async function install(call: Call): Promise<Exit> {
  atMostOne(call, ["--healthcheck", "--no-healthcheck"]);
  const workspace = workspaceOf(call);
  const request = {
    ...jobRequestOf(call),
    newUrl: () => givenUrl(call),
    withoutHealthcheck: call.switches["no-healthcheck"],
  };
  const { exit } = await takeSteps(call, [scheduleStep(workspace, request)]);
  if (exit !== EXIT.ok) return exit;
  for (const [source, copy] of stableProgram(request.program, request.account).copies) {
    say(`Copied ${source}, which may not last, to ${copy}.`);
  }
  suggest(`${styleOf(call).program} doctor`);
}

export async function uninstall(call: Call): Promise<Exit> {
  const account = thisAccount();
  const step = scheduleUndoStep(workspaceOf(call), { account, scheduler: call.values.scheduler });
  return (await takeSteps(call, [step, ...copyUndoSteps(account)])).exit;
}

export async function show(call: Call): Promise<void> {
  const workspace = workspaceOf(call);
  const planned = await planJob(workspace, jobRequestOf(call));
  const { definition } = planned;
  // A single file is printed alone, so that stdout can be saved as that file. Several files each
  // get a heading.
  if (definition.length === 1) printToStderr([`# ${inert(definition[0].place)}`]);
  write(
    definition.map(({ place, text }) =>
      definition.length === 1 ? text : `# ${inert(place)}\n${text}`
    )
      .join("\n"),
  );
  printToStderr([
    `Next runs: ${planned.nextRuns.map(localTime).join(", ")}.`,
    AFTER_SLEEP[planned.kind],
  ]);
  const missing = [
    ...planned.program.copies.map(([, copy]) => copy),
    settingsFile(workspace.settings),

    workspace.root,
  ].filter((path) => !exists(path));
  if (missing.length === 0) return;
  workspace.warn({
    problem: `this job cannot run yet, since it lacks ${missing.join(" and ")}`,
    remedy: exists(workspace.root) ? `run "coord schedule install"` : `run "coord setup"`,
  });
}
