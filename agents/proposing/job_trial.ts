// A trial of the scheduled job's drafting. It does everything that a real run would, except call
// the model.

import { causeOf } from "../../core/errors.ts";
import { listIfPresent } from "../../core/files.ts";
import { orNull } from "../../core/measured.ts";
import type { Account } from "../../core/program.ts";
import { whereIs } from "../../mailbox/presence.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import type { Settings } from "../../workspace/settings/settings.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ClientSetup } from "../hosts/drafter.ts";
import { chooseAgent } from "./choose_agent.ts";
import { jobAccount } from "./job_shell.ts";
import { runGroup } from "./process_group.ts";
import { sourceOf } from "./source.ts";

/**
 * Lists what would stop the job from drafting: a checkout that it may not read, or a missing login.
 */
export async function tryDrafting(
  workspace: Workspace,
  settings: Settings,
  own: Account,
  onStep: (mailbox: string) => void,
): Promise<string[]> {
  const account = jobAccount(workspace.state, settings, own);
  const agent = chooseAgent(settings, account);
  const obstacles: string[] = [];
  let login: ClientSetup["login"];
  for (const mailbox of listMailboxes(workspace.root)) {
    const { path, presence } = whereIs(workspace, mailbox) ?? {};
    if (presence !== "present") continue;
    onStep(mailbox);
    try {
      // Listing is refused where a mere look is not.
      listIfPresent(path!);
    } catch (error) {
      obstacles.push(`the job may not read ${path}: ${causeOf(error)}; ${accessRemedy()}`);
      continue;
    }
    const source = await sourceOf(workspace, mailbox, { agent, account, isUnattended: true });
    login ??= orNull(source)?.setup.login;
  }
  if (login === undefined) return obstacles;
  const { code } = await runGroup([agent.program!, ...login.check], {
    cwd: "/",
    env: account.env,
    signal: AbortSignal.timeout(agent.timeout),
  });
  return code === 0
    ? obstacles
    : [`${agent.name} is not logged in for the job; ${login.remedy}`, ...obstacles];
}

/**
 * macOS grants a protected folder to a program's file, and a job has none of the terminal's grants.
 */
export function accessRemedy(): string {
  return `on macOS, give ${Deno.execPath()} access under System Settings > Privacy & Security > Files and Folders, ` +
    "or keep the checkout outside Documents, Desktop and Downloads";
}
