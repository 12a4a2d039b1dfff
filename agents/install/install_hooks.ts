import type { Complaint } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { findOnPath } from "../../core/files.ts";
import { absolute, parentOf, realPath } from "../../core/paths.ts";
import { type Account, CLEAN_START, commandLine } from "../../core/program.ts";
import { copyProgram, type StableProgram } from "../../core/stable_program.ts";
import { CLAUDE } from "../hosts/claude.ts";
import type { Allowance, Host, HostEvent } from "../hosts/host.ts";
import { HOSTS } from "../hosts/known_hosts.ts";
import {
  allEntries,
  hasShellEngine,
  hookArguments,
  type HookSettings,
  ownEntries,
  purposeOf,
  readHookSettings,
  setEntries,
} from "./hook_entries.ts";
import { HostFiles } from "./host_files.ts";
import { hooksFileOf } from "./installed.ts";
import { ownServer, removeServer, type ServerList, serverListOf, setServer } from "./mcp_server.ts";
import { allowanceFor, setListItems, setRules } from "./permissions.ts";

export interface HooksRequest {
  account: Account;
  /** The default is the host that the installed hooks name, or else Claude Code. */
  host?: Host;
  /** The file that holds the hooks, if it is not the host's usual one. */
  file?: string;
  /** Whether to work out the result without writing anything. */
  check?: boolean;
}

export interface InstallHooksRequest extends HooksRequest {
  program: StableProgram;
  allowSend?: boolean;
  summaryOnly?: boolean;
  root: string;
  /** The --root, --state and --config flags that each hook's command needs. */
  placeFlags: string[];
  /** The command that starts coord's MCP server. A registered server is updated to it. */
  server: string[];
  /** Whether to register the MCP server if it is not registered yet. */
  addsServer?: boolean;
}

/** The edits that an install or an uninstall makes to a host's files. */
export interface HooksChange {
  file: string;
  /** The new text of `file`. */
  text: string;
  /** Each changed file with its new text, or with undefined if it is deleted. */
  changes: [path: string, text: string | undefined][];
  host: Host;
  /** The file that lists MCP servers. Undefined when the hooks are for one project only. */
  serversFile?: string;
  warnings: Complaint[];
}

/** A host's files as they were before the change. */
interface OpenedHost {
  files: HostFiles;
  host: Host;
  settings: HookSettings;
  /** Undefined when the hooks are for one project only. */
  servers?: ServerList;
}

type Hook = HostEvent & { command: string };

function open(
  { account, host, file = hooksFileOf(host ?? CLAUDE, account) }: HooksRequest,
): OpenedHost {
  const files = new HostFiles(file, account);
  const settings = readHookSettings(host ?? CLAUDE, file, files.text(file));
  host ??= ownEntries(settings).map((entry) => HOSTS[purposeOf(entry).host ?? ""]).find(Boolean) ??
    CLAUDE;
  const isUsual = file === hooksFileOf(host, account);
  return {
    files,
    host,
    settings,
    servers: isUsual ? serverListOf(host, account) : undefined,
  };
}

/** Sets coord's hooks and permissions. With no hooks and no allowance, it removes coord's. */
function change(
  { files, host, settings, servers }: OpenedHost,
  hooks: Hook[],
  allowance?: Allowance,
): HooksChange {
  const { hooksFile: file, receipt } = files;
  const before = ownEntries(settings);
  // The earliest builds wrote no receipt, so the containers around their hooks count as coord's.
  if (before.length > 0 && !files.hadReceipt) {
    receipt.containers.push(["hooks"], ...before.map(({ event }) => ["hooks", event]));
  }
  setEntries(files, host, hooks);
  setListItems(files, (allowance && host.listItems?.(allowance)) ?? []);
  const warnings: Complaint[] = [];
  if (host.rules) {
    const path = `${parentOf(file)}/${host.rules.file}`;
    if (!setRules(files, path, allowance && host.rules.text(allowance))) {
      warnings.push({
        problem: `${path} is not as coord wrote it, so it was kept`,
        remedy: "move it away if you want coord's own rules",
      });
    }
  }
  const changes = files.changes();
  return { file, text: files.text(file), changes, host, serversFile: servers?.file, warnings };
}

function wantedHooks({ files, host, settings }: OpenedHost, request: InstallHooksRequest): Hook[] {
  const omitsMail = hasShellEngine(settings) || files.receipt.summaryOnly === true;
  return host.events.map((event) => {
    const args = hookArguments(event.hook, { ...request, host, summaryOnly: omitsMail });
    return {
      ...event,
      command: shellCommand([...CLEAN_START, ...commandLine(request.program), ...args]),
    };
  });
}

function wantedAllowance(
  { program, account, root }: InstallHooksRequest,
  { allowsSend, hasServer }: { allowsSend: boolean; hasServer: boolean },
): Allowance {
  const programs = findOnPath("coord", account.env.PATH)
    ? [["coord"]]
    : [["coord"], commandLine(program)];
  return allowanceFor(programs, hasServer, allowsSend ? realPath(root) : undefined);
}

/** Whether the installed rules, including the person's own, let the agent send without asking. */
function rulesAllowSending({ files, host }: OpenedHost): boolean {
  const rules = host.rules && !host.allowsByDefault
    ? files.text(`${parentOf(files.hooksFile)}/${host.rules.file}`)
    : "";
  const allowed = files.valueAt(files.hooksFile, [
    "permissions",
    "allow",
  ]);
  return /coord\W{1,4}(send|\*)/.test(`${rules} ${allowed}`);
}

export interface InstalledHooks extends HooksChange {
  /**
   * Whether the older shell scripts also have a hook here. That hook shows the mail, so coord's own
   * hook gives only counts.
   */
  besideShellEngine: boolean;
  allowsSend: boolean;
  hasServer: boolean;
  /** Whether the host will ignore some of the permissions. One of the warnings then says why. */
  isAllowanceIgnored: boolean;
}

function keptOfPerson(file: string, what: string, remedy: string): Complaint {
  return { problem: `${file} also has ${what}, which was kept`, remedy };
}

export function installHooks(request: InstallHooksRequest): InstalledHooks {
  const opened = open(request);
  const { files, host, settings, servers } = opened;
  // Installing again without naming a host is an upgrade, which keeps the earlier choice.
  const allowsSend = request.allowSend || (!request.host && files.receipt.allowsSend === true);
  files.receipt.allowsSend = allowsSend;
  // "coord setup" names a host too, but has no --summary-only flag, so it keeps the earlier choice.
  // Only that command sets `addsServer`.
  if (request.summaryOnly || (request.host && !request.addsServer)) {
    files.receipt.summaryOnly = request.summaryOnly;
  }
  const wantsServer = servers &&
    (request.addsServer || !host.mcpAdd || ownServer(files, servers));
  const hasServer = Boolean(wantsServer && setServer(files, servers, request.server));
  // The receipt changes only if the server is wanted. So it still lists one that the host has
  // dropped, and doctor can report that loss.
  if (wantsServer) files.receipt.hasServer = hasServer;
  const allowance = wantedAllowance(request, { allowsSend, hasServer });
  const changed = change(opened, wantedHooks(opened, request), allowance);
  const ignored = host.ignoredAllowance?.(files.installation([]), allowance.writable);
  const hasOwnHook = allEntries(settings).some(({ command, words }) =>
    !words.length && /\bcoord'? hook /.test(command)
  );
  const warnings = [
    ...changed.warnings,
    hasOwnHook &&
    keptOfPerson(
      files.hooksFile,
      "a hook of your own that runs coord",
      "remove it if the agent is told things twice",
    ),
    wantsServer && !hasServer &&
    keptOfPerson(
      servers.file,
      `an MCP server of your own named "coord"`,
      "remove it if you want coord's own entry",
    ),
    ignored,
  ].filter((one) => one instanceof Object) as Complaint[];
  if (!request.check) {
    copyProgram(request.program);
    files.save(true);
  }
  return {
    ...changed,
    warnings,
    besideShellEngine: hasShellEngine(settings),
    allowsSend: allowsSend || rulesAllowSending(opened),
    hasServer,
    isAllowanceIgnored: ignored !== undefined,
  };
}

export function uninstallHooks(request: HooksRequest): HooksChange & { hadReceipt: boolean } {
  const opened = open(request);
  const { files, servers, host } = opened;
  const former = host.servers.formerFile?.(request.account);
  for (const file of servers ? [servers.file, former ?? []].flat() : []) {
    removeServer(files, { ...servers!, file: absolute(file) });
  }
  const changed = change(opened, []);
  if (!request.check) files.save(false);
  return { ...changed, hadReceipt: files.hadReceipt };
}
