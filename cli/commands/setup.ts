import { CLIENT_NAMES } from "../../core/clients.ts";
import { failure, usageError } from "../../core/errors.ts";
import { exists } from "../../core/files.ts";
import { chooseByName } from "../../core/nearest.ts";
import { counted } from "../../core/words.ts";
import { diagnose } from "../../setup/doctor/diagnose.ts";
import { pathList, type Step } from "../../setup/step.ts";
import {
  SENDING,
  type Sending,
  sendingOf,
  type SetupRequest,
  setupSteps,
} from "../../setup/steps.ts";
import { type MachineSurvey, surveyMachine } from "../../setup/survey.ts";
import { shellFilesWithCoord, undoSteps } from "../../setup/undo.ts";
import { settingsFile } from "../../workspace/settings/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import {
  givenUrl,
  hostsOf,
  installRequestOf,
  jobRequestOf,
} from "../arguments/install_requests.ts";
import { atMostOne } from "../arguments/values.ts";
import { typedPath } from "../environment.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { thisAccount, thisProgram } from "../machine.ts";
import { print, stdoutScreen } from "../terminal/output.ts";
import { confirm } from "../terminal/person.ts";
import { say, suggest } from "../terminal/say.ts";
import { askAlarm, askSending } from "../terminal/setup_questions.ts";
import { printRow, takeSteps } from "../terminal/take_steps.ts";
import { findingLines } from "../views/finding_view.ts";

/**
 * Shows the plan, asks, and runs each step. Returns the steps that failed, or undefined if none was
 * run.
 */
async function carryOut(
  call: Call,
  { hasTerminal }: Workspace,
  steps: Step[],
): Promise<Step[] | undefined> {
  const { check, yes } = call.switches;
  if (!check && !yes && !hasTerminal) {
    throw usageError("there is no terminal to ask at", "add --yes, or --check to see the plan");
  }
  for (const { topic, plan } of steps) printRow(topic, plan);
  print([""]);
  if (check || !(yes || await confirm("Go ahead?"))) return void say("Nothing was changed.");
  const { failed } = await takeSteps(call, steps);
  print([""]);
  return failed;
}

function exitAfter(failed: Step[]): Exit {
  if (failed.length === 0) return;
  throw failure(
    `${counted(failed.length, "step")} failed (${
      failed.map(({ topic }) => topic).join(", ")
    }), and the others stand`,
    "mend the cause, and run the same command again",
  );
}

async function undo(call: Call, workspace: Workspace): Promise<Exit> {
  const account = thisAccount();
  const steps = await undoSteps(workspace, { account, hosts: hostsOf(call) });
  if (steps.length === 0) say("There is nothing to take back.");
  const failed = steps.length === 0 ? [] : await carryOut(call, workspace, steps);
  if (failed === undefined) return;
  const kept = [workspace.root, workspace.state, settingsFile(workspace.settings)].filter(exists);
  if (kept.length > 0) say(`Mail, state and settings stay: ${pathList(account, kept)}`);
  const pasted = shellFilesWithCoord(account);
  if (pasted.length > 0) {
    say(`Lines of coord's that you added to ${pathList(account, pasted)} are yours to delete.`);
  }
  return exitAfter(failed);
}

/**
 * How agents send mail, and which URL each sweep pings. Each comes from a flag, or else the person
 * is asked.
 */
async function choices(
  call: Call,
  workspace: Workspace,
  survey: MachineSurvey,
): Promise<Pick<SetupRequest, "sending" | "alarm">> {
  const { values, switches } = call;
  const mayAsk = workspace.hasTerminal && !switches.yes && !switches.check;
  if (values.sending) chooseByName(values.sending, SENDING, "way of sending");
  let sending = values.sending as Sending | undefined;
  let alarm = switches["no-healthcheck"] ? false as const : await givenUrl(call);
  if (mayAsk && sending === undefined && survey.hosts.length > 0) {
    sending = await askSending(survey.hosts.map((host) => sendingOf(host, survey, thisAccount())));
  }
  if (mayAsk && alarm === undefined && !survey.settings.healthcheck) alarm = await askAlarm();
  return { sending, alarm };
}

export async function run(call: Call): Promise<Exit> {
  atMostOne(call, ["--healthcheck", "--no-healthcheck"]);
  const workspace = workspaceOf(call);
  if (call.switches.undo) return await undo(call, workspace);
  const [hooks, job] = [installRequestOf(call), jobRequestOf(call)];
  const { account, scheduler } = job;
  const folders = call.operands.map((path) => typedPath(path));
  const survey = await surveyMachine(workspace, {
    account,
    scheduler,
    folders,
    here: Deno.cwd(),
    hosts: hostsOf(call),
  });
  const agents = survey.hosts.map(({ title }) => title).join(", ") ||
    `none of ${CLIENT_NAMES.join(", ")}`;
  say(
    `Found ${counted(survey.total, "repository", "repositories")}. Agents: ${agents}.`,
  );
  const steps = setupSteps(workspace, survey, {
    hooks,
    job,
    ...await choices(call, workspace, survey),
  });
  print([""]);
  const failed = await carryOut(call, workspace, steps);
  if (failed === undefined) return;
  const { findings } = await diagnose(workspaceOf(call), {
    account: thisAccount,
    program: thisProgram(),
  });
  print(findings.flatMap((finding) => findingLines(finding, stdoutScreen())));
  const isWell = findings.every(({ level }) => level !== "fault");
  if (failed.length === 0) {
    suggest(
      `${styleOf(call).program} ${isWell ? "digest" : "doctor"}`,
      isWell ? "Next" : "After mending that",
    );
  }
  return exitAfter(failed);
}
