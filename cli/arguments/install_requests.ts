import type { Host } from "../../agents/hosts/host.ts";
import { hostNamed } from "../../agents/hosts/known_hosts.ts";
import type { HooksRequest, InstallHooksRequest } from "../../agents/install/install_hooks.ts";
import { usageError } from "../../core/errors.ts";
import { required } from "../../core/measured.ts";
import { CLEAN_START, commandLine } from "../../core/program.ts";
import { stableProgram } from "../../core/stable_program.ts";
import type { JobRequest } from "../../launchd/plan_job.ts";
import { cronExpression, pingUrl } from "../../workspace/settings/readers.ts";
import { MACHINE_VARIABLE, typedPath, variables } from "../environment.ts";
import { certificateSettings, thisAccount, thisProgram } from "../machine.ts";
import { placesOf } from "../places.ts";
import type { Call } from "./call.ts";
import { pastedLine } from "./stdin.ts";

// The variables that the MCP server's command sets itself, since Codex passes a server almost none
// of its environment.
const SERVER_VARIABLES = [
  "XDG_STATE_HOME",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "XDG_CACHE_HOME",
  "CODEX_HOME",
  "DENO_DIR",
];

/** The clients that `--host` names, repeated or with commas; undefined without the flag. */
export function hostsOf({ lists }: Call): Host[] | undefined {
  const names = lists.host?.flatMap((list) => list.trim().split(/\s*,\s*/));
  return names && [...new Set(names)].map(hostNamed);
}

/**
 * One request for each client in --host. Without that flag, there is one request that names no
 * client.
 */
export function hooksRequestsOf(call: Call): HooksRequest[] {
  const { values: { settings }, switches: { check } } = call;
  const hosts = hostsOf(call) ?? [undefined];
  if (settings && hosts.length > 1) {
    throw usageError("--settings names one client's file", "give one --host");
  }
  return hosts.map((host) => ({
    account: thisAccount(),
    host,
    file: settings && typedPath(settings),
    check,
  }));
}

/** The parts of an install request that are the same for every client. */
export function installRequestOf(call: Call): InstallHooksRequest {
  const account = thisAccount();
  const program = stableProgram(thisProgram(), account);
  const places = placesOf(call);
  // Paths that are not the default become flags, since the agent may be started without this
  // shell's variables.
  const placeFlags = Object.entries(places).filter(([, { source }]) => source !== "default")
    .flatMap(([flag, { path }]) => [`--${flag}`, path]);
  const kept = Object.entries(variables([...SERVER_VARIABLES, MACHINE_VARIABLE]))
    .map(([name, value]) => `${name}=${name === MACHINE_VARIABLE ? value : typedPath(value)}`);
  const withVariables = kept.length > 0 ? ["env", ...kept] : [];
  return {
    account,
    program,
    root: places.root.path,
    placeFlags,
    server: [...CLEAN_START, ...withVariables, ...commandLine(program), "mcp", ...placeFlags],
  };
}

export function jobRequestOf(call: Call): JobRequest {
  const { cron, scheduler } = call.values;
  const places = Object.entries(placesOf(call)).flatMap(([flag, { path }]) => [`--${flag}`, path]);
  return {
    account: thisAccount(),
    program: thisProgram(),
    args: ["sweep", "--scheduled", ...places],
    variables: { ...certificateSettings(), ...variables([MACHINE_VARIABLE]) },
    schedule: cron === undefined ? undefined : required(cronExpression(cron), `--cron "${cron}"`),
    scheduler,
  };
}

export async function givenUrl({ values: { healthcheck } }: Call): Promise<string | undefined> {
  if (healthcheck === "-") healthcheck = await pastedLine("the ping URL");
  return healthcheck === undefined ? undefined : required(pingUrl(healthcheck), "--healthcheck");
}
