import { CLIENTS } from "../../core/clients.ts";
import { type CoordError, failure, usageError } from "../../core/errors.ts";
import { findOnPath } from "../../core/files.ts";
import { orNull, required, unknown } from "../../core/measured.ts";
import type { Account } from "../../core/program.ts";
import { listMailboxes } from "../../mailbox/root.ts";
import type { Settings } from "../../workspace/settings/settings.ts";
import { openState } from "../../workspace/state/open_state.ts";
import { areStrings, readRecord, writeRecord } from "../../workspace/state/record.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { pickKeys } from "../hosts/drafter.ts";
import { checkVersion } from "./ask_agent.ts";
import { folderCheckOf, saveFolderCheck } from "./checked_folders.ts";
import { checkoutOf } from "./checkout.ts";
import { type Agent, chooseAgent } from "./choose_agent.ts";
import { environmentIn } from "./folder_environment.ts";
import { runGroup } from "./process_group.ts";
import { sourceOf } from "./source.ts";

// The scheduled job has no shell. It drafts with a saved copy of the environment in which the
// person turned scheduled drafting on, without the secrets.

// The variables that are saved. They locate programs and settings, and name the user whose keychain
// holds the login.
const CARRIED = new RegExp(
  `^(${
    [
      "PATH",
      "USER",
      "LOGNAME",
      "LANG",
      "XDG_\\w+_HOME",
      "NODE_EXTRA_CA_CERTS",
      "SSL_CERT_FILE",
      ...Object.values(CLIENTS).flatMap(({ places = [] }) => places),
    ].join("|")
  })$`,
);
const PROXY = /^(https?|all)_proxy$/i;
const ALLOW_AGAIN = `run "coord config set propose_daily N" in your usual shell`;

interface JobShell {
  /** The client that was checked. */
  agent: string;
  env: Record<string, string>;
}

function notOnPath(name: string): CoordError {
  return failure(`${name} is not on the PATH that the schedule has`, ALLOW_AGAIN);
}

function confinedAgent(settings: Settings, account: Account): Agent {
  const agent = chooseAgent(settings, account);
  if (!agent.isConfined) {
    throw usageError(
      "the schedule starts only a client that coord confines, and agent_command is none",
      "unset agent_command, or draft by hand",
    );
  }
  if (agent.program) return agent;
  throw notOnPath(agent.name);
}

/**
 * The home and environment in which the job drafts. It throws unless a person has checked the
 * client that the settings now choose.
 */
export function jobAccount(state: string, settings: Settings, own: Account): Account {
  const shell = readRecord<JobShell>(statePaths(state).draftingShell, {
    isValid: ({ agent, env }) => areStrings(agent, ...Object.values(env)),
    remedy: ALLOW_AGAIN,
  });
  const account = { ...own, env: { ...shell?.env, HOME: own.home } };
  if (shell && !findOnPath(shell.agent, shell.env.PATH)) throw notOnPath(shell.agent);
  if (shell && shell.agent === confinedAgent(settings, account).name) return account;
  throw failure("nobody has checked that this agent can run from the schedule", ALLOW_AGAIN);
}

/**
 * Throws if the job would lack a variable that the client needs in this shell. Returns the
 * environment to save, and the accounts that would be billed.
 */
export async function checkJobShell(
  workspace: Workspace,
  settings: Settings,
  shell: Account,
): Promise<JobShell & { bills: string[] }> {
  const env = pickKeys(shell.env, CARRIED);
  const account = { ...shell, env: { ...env, HOME: shell.home } };
  const agent = confinedAgent(settings, account);
  const signal = AbortSignal.timeout(agent.timeout);
  await checkVersion(agent, (command) => runGroup(command, { cwd: "/", env: account.env, signal }));
  const sources = await Promise.all(
    listMailboxes(workspace.root).map((name) =>
      sourceOf(workspace, name, { agent, account, isUnattended: true })
    ),
  );
  const setups = sources.flatMap((source) => orNull(source)?.setup ?? []);
  if (setups.length === 0) {
    required(
      sources[0] ?? unknown("there is none", `run "coord setup"`),
      "no repository can be drafted for",
    );
  }
  for (const { isRouting, kept } of setups) {
    const lacking = Object.keys(shell.env).sort().filter((name) =>
      shell.env[name] !== "" && !/^no_proxy$/i.test(name) &&
      (isRouting?.(name) || PROXY.test(name)) && !(name in env) && !kept?.names.includes(name)
    );
    if (lacking.length === 0) continue;
    throw failure(
      `the scheduled job would lack ${
        lacking.join(", ")
      } of this shell, so ${agent.name} would fail there, or use another account`,
      `coord stores no key; ${
        kept ? `put that in ${kept.place}, or ` : ""
      }log in to ${agent.name} and unset it`,
    );
  }
  return { agent: agent.name, env, bills: [...new Set(setups.map(({ billing }) => billing))] };
}

/** Saves the client and the environment with which the scheduled job will draft. */
export function keepJobShell({ state, root }: Workspace, { agent, env }: JobShell): void {
  openState(state, root);
  writeRecord(statePaths(state).draftingShell, { agent, env });
}

/** Asks direnv and mise about each checkout, and records the result for the job. */
export async function checkFolders(workspace: Workspace, { home, env }: Account): Promise<void> {
  for (const mailbox of listMailboxes(workspace.root)) {
    const checkout = orNull(checkoutOf(workspace, mailbox, home));
    // A checkout that cannot be checked stays unchecked, and the job says so when it has a question
    // there.
    const environment = checkout && await environmentIn(checkout, env).catch(() => undefined);
    if (environment) saveFolderCheck(workspace, checkout, folderCheckOf(checkout, environment));
  }
}
