import { installHooks } from "../../agents/install/install_hooks.ts";
import { hostsSeen } from "../../agents/install/installed.ts";
import { shellCommand } from "../../core/escape.ts";
import type { Account } from "../../install/account.ts";
import { commandLine } from "../../install/program.ts";
import { stableProgram } from "../../install/stable_program.ts";
import type { Call } from "../arguments/call.ts";
import { hooksRequestOf } from "../arguments/hooks_request.ts";
import { MACHINE_VARIABLE, typedPath, variables } from "../environment.ts";
import { placesOf } from "../from_call.ts";
import { thisProgram } from "../machine.ts";
import { complain, printAside } from "../terminal/output.ts";
import { say, suggest } from "../terminal/say.ts";
import { previewHooks, reportCopies } from "../views/setup_view.ts";

const SERVER_VARIABLES = [
  "XDG_STATE_HOME",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "XDG_CACHE_HOME",
  "CODEX_HOME",
  "DENO_DIR",
];

const SHARING =
  "Found the shell engine's hook, which shows the mail; coord's only adds a summary " +
  "(--summary-only).";

function recommendHost(account: Account): void {
  say(
    "These hooks put mail in the agent's system context, and mark a broadcast seen even if no " +
      "prompt follows. With --host, mail arrives only as a tool's output, and new mail is mentioned.",
  );
  for (const { name, title } of hostsSeen(account)) {
    suggest(`coord hook install --host ${name}`, title);
  }
}

export function run(call: Call): void {
  const request = hooksRequestOf(call);
  const program = stableProgram(thisProgram(), request.account);
  const places = placesOf(call);
  // The agent may be started from somewhere that lacks this shell's variables.
  const flags = Object.entries(places).filter(([, { source }]) => source !== "default")
    .flatMap(([flag, { path }]) => [`--${flag}`, path]);
  const installed = installHooks({
    ...request,
    program,
    root: places.root.path,
    allowSend: call.switches["allow-send"],
    summaryOnly: call.switches["summary-only"],
    placeFlags: flags,
  });
  const { file, changes, host, besideShellEngine, allowsSend, warnings } = installed;
  for (const warning of warnings) complain(warning);
  if (request.check) {
    if (besideShellEngine) printAside([SHARING]);
    return previewHooks(installed);
  }
  reportCopies(program);
  if (besideShellEngine) say(SHARING);
  say(
    changes.length > 0
      ? `Installed the hooks in ${changes.map(([path]) => path).join(", ")}. New sessions get them.`
      : `The hooks are in ${file} already.`,
  );
  if (host === undefined) return recommendHost(request.account);
  say(
    allowsSend
      ? "The agent may read and send mail without asking."
      : `The agent may read mail. ${host.title} asks you before it sends, unless you add --allow-send.`,
  );
  if (host.nextStep && changes.length > 0) say(host.nextStep, "bold");
  // Codex hands a server next to none of the environment.
  const kept = Object.entries(variables([...SERVER_VARIABLES, MACHINE_VARIABLE]))
    .map(([name, value]) => `${name}=${name === MACHINE_VARIABLE ? value : typedPath(value)}`);
  const server = [
    ...kept.length > 0 ? ["env", ...kept] : [],
    ...commandLine(program),
    "mcp",
    ...flags,
  ];
  suggest(shellCommand(host.mcpAdd(server)), "For MCP tools as well");
}
