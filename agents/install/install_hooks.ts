import { type Complaint, usageError } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import { absolute, parentOf, realPath } from "../../core/paths.ts";
import { commandLine, findOnPath } from "../../launchd/program.ts";
import type { Account } from "../../launchd/scheduler.ts";
import { copyProgram, type StableProgram } from "../../launchd/stable_program.ts";
import { CLAUDE } from "../hosts/claude.ts";
import type { Allowance, HookName, Host, HostEvent } from "../hosts/host.ts";
import { HOSTS } from "../hosts/known_hosts.ts";
import {
  allEntries,
  hasShellEngine,
  ownEntries,
  purposeOf,
  readHookSettings,
  setEntries,
} from "./hook_entries.ts";
import { HostFiles, pruneHooksFile } from "./host_files.ts";
import { parseJsonText, valueAt } from "./json_text.ts";
import { allowanceFor, setListItems, setRules } from "./permissions.ts";

export interface HooksRequest {
  account: Account;
  /** Without one, it is the host that the installed hooks name. */
  host?: Host;
  /** The file of the hooks, if that is not the host's usual one. */
  file?: string;
  /** Work out the result, and write nothing. */
  check?: boolean;
}

export interface InstallHooksRequest extends HooksRequest {
  program: StableProgram;
  allowSend?: boolean;
  summaryOnly?: boolean;
  root: string;
  /** A hook's arguments. */
  args: (hook: HookName, options: { host?: Host; summaryOnly: boolean }) => string[];
}

export interface HooksChange {
  file: string;
  /** The new text of the file of the hooks. */
  text: string;
  /** The files that differ, with their new texts. */
  changes: [path: string, text: string | undefined][];
  host?: Host;
  warnings: Complaint[];
}

export function hooksFileOf(host: Host, account: Account): string {
  return absolute(`${host.folder(account)}/${host.hooksFile}`);
}

/** The hosts whose folders exist. */
export function hostsSeen(account: Account): Host[] {
  return Object.values(HOSTS).filter((host) => statTarget(host.folder(account)));
}

function open(request: HooksRequest): { files: HostFiles; host?: Host } {
  const { account, host } = request;
  const file = request.file ?? hooksFileOf(host ?? CLAUDE, account);
  const files = new HostFiles(file, account);
  const entries = ownEntries(readHookSettings(host ?? CLAUDE, file, files.text(file)));
  return {
    files,
    host: host ?? entries.map((entry) => HOSTS[purposeOf(entry).host ?? ""]).find(Boolean),
  };
}

/** Sets the hooks and the permissions; given neither, it removes them. */
function change(
  files: HostFiles,
  host: Host | undefined,
  hooks: (HostEvent & { command: string })[],
  allowance?: Allowance,
): HooksChange {
  const { hooksFile: file, receipt } = files;
  const before = ownEntries(readHookSettings(host ?? CLAUDE, file, files.text(file)));
  // Hooks with no receipt are from the first release, which made their containers.
  if (before.length > 0 && !files.hadReceipt) {
    receipt.containers.push(["hooks"], ...before.map(({ event }) => ["hooks", event]));
  }
  setEntries(files, host ?? CLAUDE, hooks);
  setListItems(files, allowance ? host!.listItems(allowance) : []);
  pruneHooksFile(files, receipt.containers);
  const warnings: Complaint[] = [];
  if (host?.rules) {
    const path = `${parentOf(file)}/${host.rules.file}`;
    if (!setRules(files, path, allowance && host.rules.text(allowance.commands))) {
      warnings.push({
        problem: `${path} is not as coord wrote it, so it was kept`,
        remedy: "move it away if you want coord's own rules",
      });
    }
  }
  return { file, text: files.text(file), changes: files.changes(), host, warnings };
}

export function installHooks(
  request: InstallHooksRequest,
): HooksChange & { besideShellEngine: boolean; allowsSend: boolean } {
  const { program, args, account } = request;
  const { files, host } = open(request);
  if (request.allowSend && host === undefined) {
    throw usageError("sending can be allowed only for a host", "name one", { name: "host" });
  }
  const settings = readHookSettings(host ?? CLAUDE, files.hooksFile, files.text(files.hooksFile));
  const besideShellEngine = hasShellEngine(settings);
  // A repeat that names no host is an upgrade, and keeps what was chosen.
  const allowsSend = request.allowSend || (!request.host && files.receipt.allowsSend === true);
  files.receipt.allowsSend = allowsSend;
  const hooks = (host?.events ?? CLAUDE.events.filter(({ hook }) => hook !== "news")).map(
    (event) => {
      const summaryOnly = event.hook === "session-start" &&
        (besideShellEngine || !!request.summaryOnly);
      const words = [...commandLine(program), ...args(event.hook, { host, summaryOnly })];
      return { ...event, command: shellCommand(words) };
    },
  );
  const programs = [
    ["coord"],
    ...findOnPath("coord", account.env.PATH) ? [] : [commandLine(program)],
  ];
  const allowance = host && allowanceFor(programs, allowsSend ? realPath(request.root) : undefined);
  const changed = change(files, host, hooks, allowance);
  if (
    allEntries(settings).some(({ command, words }) =>
      !words.length && /\bcoord'? hook /.test(command)
    )
  ) {
    changed.warnings.push({
      problem: `${files.hooksFile} also has a hook of your own that runs coord, which was kept`,
      remedy: "remove it if the agent is told things twice",
    });
  }
  if (!request.check) {
    copyProgram(program);
    files.save(true);
  }
  const rules = host?.rules ? files.text(`${parentOf(files.hooksFile)}/${host.rules.file}`) : "";
  const allowed = valueAt(parseJsonText(changed.text, true), ["permissions", "allow"]);
  // A person's own rules may allow what coord's do not.
  const maySend = allowsSend || /coord\W{1,4}(send|\*)/.test(`${rules} ${allowed}`);
  return { ...changed, besideShellEngine, allowsSend: maySend };
}

export function uninstallHooks(request: HooksRequest): HooksChange {
  const { files, host } = open(request);
  const changed = change(files, host, []);
  if (!request.check) files.save(false);
  return changed;
}
