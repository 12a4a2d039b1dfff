import { HOSTS } from "../../agents/hosts/known_hosts.ts";
import { checkFolders, checkJobShell, keepJobShell } from "../../agents/proposing/job_shell.ts";
import { exactDuration } from "../../core/duration.ts";
import { EXIT, failure } from "../../core/errors.ts";
import { inert } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { fold, pad, widthOf } from "../../core/layout.ts";
import { required } from "../../core/measured.ts";
import { paint } from "../../core/screen.ts";
import { counted, someOf } from "../../core/words.ts";
import { tryDraftingInLaunchd } from "../../launchd/try_drafting.ts";
import { takeOrdersIfFree } from "../../mail/handle/order_machine.ts";
import { type Channel, desktop, ntfy } from "../../sweeper/channels.ts";
import { costText } from "../../sweeper/digest/wording.ts";
import { failureText, raiseTest } from "../../sweeper/notify.ts";
import { joinMachines, nameInUse } from "../../workspace/machine.ts";
import { changeSetting } from "../../workspace/settings/change.ts";
import { type EffectiveSetting, effectiveSettings } from "../../workspace/settings/effective.ts";
import { wholeNumber } from "../../workspace/settings/readers.ts";
import { settingsOrDefaults } from "../../workspace/settings/settings.ts";
import { readJobRecord } from "../../workspace/state/job_record.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { pastedLine } from "../arguments/stdin.ts";
import { childEnvironment } from "../environment.ts";
import { styleOf, workspaceOf } from "../from_call.ts";
import { thisAccount } from "../machine.ts";
import { placesOf } from "../places.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { progress } from "../terminal/progress.ts";
import { reportAct, say, suggest } from "../terminal/say.ts";

export function run(call: Call): void {
  const settings = effectiveSettings(workspaceOf(call));
  const places = Object.entries(placesOf(call))
    .map(([key, { path, source }]): [string, EffectiveSetting] => [key, { value: path, source }]);
  const rows = [...places, ...Object.entries(settings)];
  if (call.switches.json) return printJson(Object.fromEntries(rows));
  const screen = stdoutScreen();
  const keyWidth = Math.max(...rows.map(([key]) => key.length)) + 2;
  const sourceWidth = Math.max(...rows.map(([, { source }]) => source.length)) + 2;
  print(rows.flatMap(([key, { value, source }]) => {
    const text = inert(Array.isArray(value) ? `[${value.join(", ")}]` : `${value ?? "none"}`);
    const label = pad(key, keyWidth) + paint(screen, "dim", pad(source, sourceWidth));
    // A shortened path is useless, so a value that does not fit goes on lines of its own.
    return keyWidth + sourceWidth + widthOf(text) <= screen.width
      ? [label + text]
      : [label.trimEnd(), ...fold(text, screen.width - 2).map((piece) => `  ${piece}`)];
  }));
}

function reportSetting(call: Call, { settings }: Workspace, what: string): void {
  reportAct(`${what} ${settings.path}`);
  // The installed job has its own copy of the schedule, so it must be installed again.
  if (call.operands[0] === "schedule") suggest(`${styleOf(call).program} schedule install`);
}

/**
 * Records this machine under the root, where the other machines see it, and has it take the orders
 * of its mailboxes that no machine takes yet.
 */
function announceMachine(workspace: Workspace): void {
  const own = joinMachines(workspace);
  const clash = own && nameInUse(workspace);
  if (clash) return workspace.warn(clash);
  for (const mailbox of own?.checkouts.keys() ?? []) takeOrdersIfFree(workspace, mailbox);
}

async function sendTest(workspace: Workspace, channel: Channel): Promise<Exit> {
  const isPush = channel.record === "pushed";
  const refusal = await raiseTest(workspace, channel);
  if (refusal) {
    const remedy = refusal.pause
      ? `wait ${exactDuration(refusal.pause)}, and set it again`
      : isPush
      ? "check the URL and its token, and set it again"
      : "install or allow a notifier";
    workspace.warn({
      problem: failureText(channel.record, refusal.problem).replace("last", "test"),
      remedy,
    });
    return isPush ? EXIT.failed : EXIT.ok;
  }
  say(
    isPush
      ? "A test notification was pushed. If your phone does not show it, the topic is mistyped."
      : "A test notification was raised. On macOS, none shows until Script Editor is allowed in System Settings > Notifications.",
  );
}

/**
 * Checks that the client would work in the scheduled job, and saves PATH and the like for that job.
 * Returns a sentence on the most that the runs can cost.
 */
async function allowDrafting(workspace: Workspace, runs: number): Promise<string> {
  using _checking = progress("Trying the agent");
  const settings = settingsOrDefaults(workspace.settings);
  await checkFolders(workspace, thisAccount());
  const shell = await checkJobShell(workspace, settings, thisAccount());
  keepJobShell(workspace, shell);
  const most = HOSTS[shell.agent].drafter.hasBudget
    ? `about ${costText({ usd: runs * settings.agentBudget })}`
    : `${
      exactDuration(runs * (settings.secondReader ? 2 : 1) * settings.agentTimeout)
    } of its work`;
  return `The schedule may run ${shell.agent} for ${
    counted(runs, "question")
  } in 24 hours, which is at most ${most}, billed to ${
    someOf(shell.bills, 3)
  }. Nothing is sent without you.`;
}

export async function set(call: Call): Promise<Exit> {
  const workspace = workspaceOf(call);
  const [key, ...given] = call.operands;
  const words = given.join() === "-" ? [await pastedLine("the value")] : given;
  let allowance: string | undefined;
  const vet = async (): Promise<void> => {
    const runs = key === "propose_daily" ? required(wholeNumber(words.join(" ")), key) : 0;
    if (runs > 0) allowance = await allowDrafting(workspace, runs);
  };
  const changed = await changeSetting(workspace, { key, words, vet });
  reportSetting(call, workspace, changed ? `Set ${key} in` : `${key} has that value already in`);
  if ((key === "machine" || key === "sync") && exists(workspace.root)) announceMachine(workspace);
  if (allowance) say(allowance);
  if (allowance && !readJobRecord(workspace.state)) {
    suggest(`${styleOf(call).program} schedule install`);
  }
  if (allowance) {
    using _trying = progress("Trying the job. macOS may ask whether Deno may read your folders");
    const [obstacle] = await tryDraftingInLaunchd(workspace, thisAccount()) ?? [];
    if (obstacle) {
      throw failure(`propose_daily is set, but under launchd ${obstacle}`, "then set it again");
    }
  }
  const { notify, notifyUrl } = settingsOrDefaults(workspace.settings);
  if (key === "notify" && notify) {
    return await sendTest(workspace, desktop(workspace.state, childEnvironment()));
  }
  if (key === "notify_url" && notifyUrl) return await sendTest(workspace, ntfy(notifyUrl));
}

export async function unset(call: Call): Promise<void> {
  const workspace = workspaceOf(call);
  const [key] = call.operands;
  const changed = await changeSetting(workspace, { key });
  reportSetting(call, workspace, changed ? `Removed ${key} from` : `${key} is not set in`);
}
