import { CLAUDE } from "../agents/hosts/claude.ts";
import { installHooks, type InstallHooksRequest } from "../agents/install/install_hooks.ts";
import { hooksFileOf } from "../agents/install/installed.ts";
import { CoordError, factsOf, failure } from "../core/errors.ts";
import { shellCommand } from "../core/escape.ts";
import { copiesFolder, copyProgram } from "../core/stable_program.ts";
import { localTime } from "../core/time.ts";
import { installJob, type InstallRequest } from "../launchd/install_job.ts";
import { tryDraftingInLaunchd } from "../launchd/try_drafting.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Outcome, pathList, type Step } from "./step.ts";

// The steps that "setup" shares with "hook install" and "schedule install".

/** What each scheduler does about a run that falls while the machine is asleep. */
export const AFTER_SLEEP: Record<string, string> = {
  cron: "cron skips the runs that fall while the machine is asleep or off.",
  launchd: "launchd makes up for a run missed during sleep, but not while the machine was off.",
  systemd: "systemd makes up for a run that was missed.",
};

const BESIDE_SHELL_ENGINE =
  "Found the shell engine's hook, which shows the mail, so coord's only adds a summary.";

/** The step that copies coord to a lasting place, if its present one may not survive an upgrade. */
export function copySteps(
  { program, account }: Pick<InstallHooksRequest, "program" | "account">,
): Step[] {
  const folder = pathList(account, [copiesFolder(account)]);
  return program.copies.length === 0 ? [] : [{
    topic: "Program",
    plan: `keep a copy in ${folder}, since an upgrade may move this one`,
    run(): Outcome {
      copyProgram(program);
      return { done: `the hooks and the job get a lasting copy, in ${folder}` };
    },
  }];
}

export function hostStep(request: InstallHooksRequest): Step {
  const { account, host = CLAUDE } = request;
  const files = [hooksFileOf(host, account), host.servers.file(account)];
  if (host.rules) files.push(`${host.folder(account)}/${host.rules.file}`);
  return {
    topic: host.title,
    plan: `add hooks and MCP to ${pathList(account, files)}`,
    run(): Outcome {
      const installed = installHooks(request);
      const { host, changes, warnings, hasServer, allowsSend } = installed;
      const what = hasServer ? "hooks and MCP" : "hooks";
      const rights = host.alwaysAsks
        ? `In ${host.title}, ${host.alwaysAsks}.`
        : allowsSend
        ? "The agent may read and send mail without asking."
        : `The agent may read mail. ${host.title} asks you before it sends.`;
      return {
        topic: host.title,
        done: changes.length === 0
          ? `has its ${what} already`
          : `new sessions get the ${what}, from ${
            pathList(account, changes.map(([path]) => path))
          }`,
        notes: [
          installed.besideShellEngine && BESIDE_SHELL_ENGINE,
          !installed.isAllowanceIgnored && !request.addsServer && rights,
          changes.length > 0 && host.nextStep,
        ].filter((note) => typeof note === "string"),
        offer: hasServer || request.addsServer || !host.mcpAdd
          ? undefined
          : { label: "For MCP tools as well", command: shellCommand(host.mcpAdd(request.server)) },
        warnings,
      };
    },
  };
}

export function scheduleStep(
  workspace: Workspace,
  request: InstallRequest,
  plan: string = "install the job",
): Step {
  return {
    topic: "Schedule",
    plan,
    async run(): Promise<Outcome> {
      const { kind, settings, nextRuns, advice, needsLinger, complaint } = await installJob(
        workspace,
        request,
      );
      const trialError = complaint &&
        new CoordError({
          ...factsOf(complaint),
          problem: `the job is installed and ran once, but ${complaint.problem}`,
        });
      if (trialError?.kind === "pingRefused") throw trialError;
      const [obstacle] =
        settings.proposeDaily > 0 && await tryDraftingInLaunchd(workspace, request.account) || [];
      return {
        done: `the sweep ran once, and ${kind} runs it next at ${localTime(nextRuns[0])}`,
        notes: [
          AFTER_SLEEP[kind],
          needsLinger &&
          `The timer stops while you are logged out, unless you run "loginctl enable-linger".`,
          advice
            ? `The ping was accepted. ${advice}`
            : "With no healthcheck, only digest, doctor and the hook show if it dies.",
        ].filter((note) => note !== false),
        trialError: trialError ??
          (obstacle ? failure(`the job cannot draft, since ${obstacle}`, "") : undefined),
      };
    },
  };
}
