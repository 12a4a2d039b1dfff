import type { HookEntry, Host, Installation } from "../../agents/hosts/host.ts";
import {
  entryFlaw,
  ownEntries,
  readHookSettings,
  scriptIn,
} from "../../agents/install/hook_entries.ts";
import { HostFiles } from "../../agents/install/host_files.ts";
import { hooksFileOf, type Profile } from "../../agents/install/installed.ts";
import { ownServer, serverListOf } from "../../agents/install/mcp_server.ts";
import { shellWord } from "../../core/escape.ts";
import { exists, findOnPath, readTextIfPresent, statTarget } from "../../core/files.ts";
import { parentOf, realPath } from "../../core/paths.ts";
import { runProcess } from "../../core/process.ts";
import type { Account, Program } from "../../core/program.ts";
import { SECOND } from "../../core/time.ts";
import { fault, type Finding, okFinding, warning } from "./finding.ts";
import { isOtherBuild } from "./old_program.ts";

async function shellFinding(host: Host, { env }: Account): Promise<Finding[]> {
  const missing = (where: string): string => `${host.title}'s agent will not find "coord" ${where}`;
  const found = findOnPath("coord", env.PATH);
  if (found === undefined) {
    return [
      warning(
        "hooks",
        missing("on PATH, and is taught a long command instead"),
        "install coord, or put its folder on PATH",
      ),
    ];
  }
  if (!host.usesLoginShell) return [];
  const login = await runProcess([env.SHELL || "/bin/sh", "-lc", "command -v coord"], {
    env,
    timeout: 5 * SECOND,
  });
  if (login.known && login.value.code === 0) return [];
  const remedy = `add ${shellWord(parentOf(found))} to PATH in your shell's profile`;
  return login.known
    ? [fault("hooks", missing("in its login shell"), remedy)]
    : [warning("hooks", `could not try a login shell: ${login.reason}`, remedy)];
}

/** Why coord's hook entries cannot work, whatever the client's other settings are. */
function entryFault(host: Host, entries: HookEntry[]): string | undefined {
  const gone = entries.flatMap((entry) => [entry.words[0], scriptIn(entry)]).find((path) =>
    !statTarget(path)
  );
  if (gone) return `point at ${gone}, which is not there`;
  return entries.map((entry) => entryFlaw(host, entry)).find(Boolean);
}

/**
 * Checks coord's MCP server in an agent client. It reports nothing if the server was never
 * registered.
 */
function serverFindings(host: Host, files: HostFiles, installation: Installation): Finding[] {
  const { account } = files;
  const list = serverListOf(host, account);
  const entry = ownServer(files, list);
  const subject = `coord's MCP server in ${host.title}`;
  const setUp = `coord setup --host ${host.name}`;
  const former = host.servers.formerFile?.(account);
  if (entry === undefined && former && ownServer(files, { ...list, file: former })) {
    return [
      fault(
        "mcp",
        `${subject} is listed in ${former}, which it ignores while ${list.file} exists`,
        setUp,
      ),
    ];
  }
  if (entry === undefined) {
    return files.receipt.hasServer
      ? [fault("mcp", `${subject} is gone from ${list.file}`, setUp)]
      : [];
  }
  const gone = (entry.args as string[]).find((word) =>
    /^\/.*\/(deno|cli\/main\.[jt]s)$/.test(word) && !exists(word)
  );
  const obstacle = host.serverObstacle?.(installation);
  return [
    ...gone ? [fault("mcp", `${subject} points at ${gone}, which is not there`, setUp)] : [],
    ...obstacle ? [warning("mcp", `${subject} ${obstacle.problem}`, obstacle.remedy)] : [],
  ];
}

/** Checks coord's hooks in an agent client. It reports nothing if the client has none. */
export async function hostFindings(
  host: Host,
  account: Account,
  program: Program,
  root?: string,
): Promise<Finding[]> {
  const hooksFile = hooksFileOf(host, account);
  const text = statTarget(hooksFile) ? readTextIfPresent(hooksFile) ?? "" : "";
  if (!/cli\/main\.[jt]s'? hook /.test(text)) return [];
  const entries = ownEntries(readHookSettings(host, hooksFile, text));
  if (entries.length === 0) return [];
  const files = new HostFiles(hooksFile, account);
  const installation = files.installation(entries);
  const subject = `coord's hooks in ${host.title}`;
  const { allowsSend } = files.receipt;
  const ignored = host.ignoredAllowance?.(
    installation,
    allowsSend ? root && realPath(root) : undefined,
  );
  const reinstall = allowsSend
    ? `coord hook install --host ${host.name} --allow-send`
    : `coord hook install --host ${host.name}`;
  const broken = entryFault(host, entries);
  const old = [...new Set(entries.map(scriptIn))].find((script) => isOtherBuild(script, program));
  const lacking = host.events.find(({ event }) => !entries.some((entry) => entry.event === event));
  const findings = [
    // A missing news hook is only a warning, since the agent still learns of its mail at its next
    // start.
    ...lacking && !broken
      ? [
        (lacking.hook === "news" ? warning : fault)(
          "hooks",
          `${subject} lack the one for ${lacking.event}`,
          reinstall,
        ),
      ]
      : [],
    ...broken ? [fault("hooks", `${subject} ${broken}`, reinstall)] : [],
    ...old
      ? [fault("hooks", `${subject} run another version of coord, ${old}`, "coord setup")]
      : [],
    ...host.obstacles(installation)
      .map(({ problem, remedy, isLocal }) =>
        (isLocal ? warning : fault)("hooks", `${subject} ${problem}`, remedy)
      ),
    ...ignored ? [warning("hooks", ignored.problem, ignored.remedy)] : [],
    ...serverFindings(host, files, installation),
    ...await shellFinding(host, account),
  ];
  return findings.length > 0 ? findings : [okFinding("hooks", `${subject} are in order`)];
}

/** Checks one profile. Hooks that were installed for a single project are not checked. */
export async function profileFindings(
  { host, account, file, chosenBy }: Profile,
  program: Program,
  root?: string,
): Promise<Finding[]> {
  const findings = file === hooksFileOf(host, account)
    ? await hostFindings(host, account, program, root)
    : [];
  if (chosenBy === undefined) return findings;
  return findings.map((one) => ({
    ...one,
    problem: `with ${chosenBy}, ${one.problem}`,
    remedy: one.remedy?.replace(/^(?=coord )/, () => `env ${shellWord(chosenBy)} `) ?? null,
  }));
}
