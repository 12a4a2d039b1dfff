import type { Host } from "../agents/hosts/host.ts";
import type { InstallHooksRequest } from "../agents/install/install_hooks.ts";
import { hooksFileOf, isSendingAllowed, profilesOf } from "../agents/install/installed.ts";
import { CoordError, failure } from "../core/errors.ts";
import { exists, findOnPath } from "../core/files.ts";
import { baseName } from "../core/paths.ts";
import type { Account } from "../core/program.ts";
import { counted, someOf } from "../core/words.ts";
import type { JobRequest } from "../launchd/plan_job.ts";
import { initialise } from "../mail/mailboxes/init.ts";
import { unclaimedInside } from "../mail/mailboxes/repositories_under.ts";
import { findRepository } from "../mailbox/repository.ts";
import { changeSetting } from "../workspace/settings/change.ts";
import { type Settings, settingsOrDefaults } from "../workspace/settings/settings.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { copySteps, hostStep, scheduleStep } from "./install_steps.ts";
import { type Outcome, pathList, type Step } from "./step.ts";
import type { MachineSurvey } from "./survey.ts";

/** The three ways in which an agent's mail can be sent, each with its words for the plan. */
export const SENDING = {
  free: "the agent sends mail freely",
  ask: "the agent asks you before it sends",
  hold: "the agent's mail is held for you",
};

export type Sending = keyof typeof SENDING;

export interface SetupRequest {
  hooks: InstallHooksRequest;
  job: JobRequest;
  /** How agents send mail. By default each client stays as it is. */
  sending?: Sending;
  /** A ping URL, or false to go without one. By default the saved one is kept. */
  alarm?: string | false;
}

function mailboxStep(workspace: Workspace, { checkouts }: MachineSurvey, account: Account): Step {
  const root = pathList(account, [workspace.root]);
  const names = checkouts.map((path) =>
    findRepository(workspace.root, path)?.name ?? baseName(path)
  );
  const inside = checkouts.flatMap((path) => unclaimedInside(workspace, path));
  const leftOut = `the clones inside them get none until you run "coord init" there: ${
    pathList(account, inside.slice(0, 20))
  }${inside.length > 20 ? " and more" : ""}`;
  return {
    topic: "Mailboxes",
    plan: checkouts.length > 0
      ? `claim ${someOf(names, 20)}, in ${root}${inside.length > 0 ? `; ${leftOut}` : ""}`
      : `claim none in ${root}, since no folder of repositories was given`,
    run(): Outcome {
      const results = initialise(workspace, { folders: checkouts });
      const claimed = results.filter((result) => !(result instanceof CoordError));
      const warnings = results.filter((result) => result instanceof CoordError);
      if (claimed.length === 0 && warnings.length > 0) throw warnings[0];
      return {
        done: `${counted(claimed.length, "repository has", "repositories have")} one`,
        warnings,
      };
    },
  };
}

function holdsAll({ hold }: Settings): boolean {
  return hold.includes("*");
}

/** How a client's agent sends mail now. */
export function sendingOf(host: Host, { settings }: MachineSurvey, account: Account): Sending {
  if (!isSendingAllowed(host, account)) return "ask";
  return holdsAll(settings) ? "hold" : "free";
}

function sendingStep(
  workspace: Workspace,
  host: Host,
  sending: Sending,
  hooks: InstallHooksRequest,
): Step {
  const step = hostStep({ ...hooks, host, allowSend: sending !== "ask", addsServer: true });
  return {
    ...step,
    plan: `${step.plan}; ${(sending !== "hold" && host.alwaysAsks) || SENDING[sending]}`,
    run() {
      // The permission for "hold" is the same as for "free", so it is given only once mail is held.
      if (sending === "hold" && !holdsAll(settingsOrDefaults(workspace.settings))) {
        throw failure("mail is not held yet", "mend that first");
      }
      return step.run();
    },
  };
}

function holdStep(workspace: Workspace): Step {
  return {
    topic: "Hold",
    plan: `set hold to "*", so that all of the agents' mail waits in "coord review"`,
    async run(): Promise<Outcome> {
      await changeSetting(workspace, { key: "hold", words: ["*"] });
      return { done: "all of the agents' mail is held" };
    },
  };
}

/**
 * The step that unsets `hold`, unless that would let an agent client which is not in `freed` send
 * freely.
 */
function endHoldStep(workspace: Workspace, freed: Host[], account: Account): Step {
  return {
    topic: "Hold",
    plan: "unset hold, so that no more mail is held",
    async run(): Promise<Outcome> {
      const chosen = freed.map((host) => hooksFileOf(host, account));
      const free = profilesOf(account).find(({ host, file }) =>
        !chosen.includes(file) && exists(file) && isSendingAllowed(host, account, file)
      );
      if (free) {
        const by = pathList(account, [free.file]);
        return {
          done: `stays, or ${free.host.title} would send freely, by ${by}`,
          notes: [`If you want that too, run "coord config unset hold".`],
        };
      }
      await changeSetting(workspace, { key: "hold" });
      return { done: "no more mail is held" };
    },
  };
}

function draftingStep(workspace: Workspace, { name, title }: Host): Step {
  return {
    topic: "Drafting",
    plan: `set agent to ${name}, so that ${title} drafts answers when you ask for it`,
    async run(): Promise<Outcome> {
      await changeSetting(workspace, { key: "agent", words: [name] });
      return { done: `"coord propose" runs ${title}` };
    },
  };
}

function sweepStep(
  workspace: Workspace,
  survey: MachineSurvey,
  { job, alarm }: SetupRequest,
): Step {
  const { settings: { schedule, healthcheck }, scheduler, hasJob } = survey;
  const withoutHealthcheck = alarm === false || (hasJob && !healthcheck);
  const alarmText = alarm || healthcheck
    ? "with an alarm"
    : withoutHealthcheck
    ? "with no alarm"
    : "once you have chosen for or against an alarm";
  return scheduleStep(
    workspace,
    { ...job, newUrl: () => Promise.resolve(alarm || undefined), withoutHealthcheck },
    `have ${scheduler} sweep at "${schedule}", ${alarmText}`,
  );
}

export function setupSteps(
  workspace: Workspace,
  survey: MachineSurvey,
  request: SetupRequest,
): Step[] {
  const { hosts, settings } = survey;
  const { sending, hooks, hooks: { account } } = request;
  const drafter = !settings.agent && !settings.agentCommand &&
    hosts.find(({ name }) => findOnPath(name, account.env.PATH));
  // The order matters. Holding starts before any agent may send, and ends only after each has been
  // told to ask.
  return [
    mailboxStep(workspace, survey, account),
    ...copySteps(hooks),
    sending === "hold" && !holdsAll(settings) && holdStep(workspace),
    ...hosts.map((host) =>
      sendingStep(workspace, host, sending ?? sendingOf(host, survey, account), hooks)
    ),
    sending && sending !== "hold" && holdsAll(settings) &&
    endHoldStep(workspace, sending === "free" ? hosts : [], account),
    drafter && draftingStep(workspace, drafter),
    sweepStep(workspace, survey, request),
  ].filter((step) => step instanceof Object);
}
